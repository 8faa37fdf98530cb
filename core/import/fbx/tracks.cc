#include "core/import/fbx/tracks.h"

#include <array>
#include <cmath>

namespace rasterd::fbx {
namespace {

// "d|X" to "d|Z" name the parts of a vector, and any other name a single number.
size_t ComponentOf(std::string_view name) {
  name.remove_prefix(name.starts_with("d|") ? 2 : 0);
  return name == "Y" ? 1 : name == "Z" ? 2 : 0;
}

void AddCurveNode(const Document& document, const Object& node, const Track& layer,
                  bool multiplies_scale, Take& take) {
  document.Spend(sizeof(Link) * (node.sources.size() + node.record->descendants) +
                 3 * sizeof(Track) * node.destinations.size());
  std::array<Track, 3> tracks = {layer, layer, layer};
  const Properties constants(*node.record, nullptr);
  for (const Property& constant : constants.Own()) {
    if (constant.name.starts_with("d|")) {
      tracks[ComponentOf(constant.name)].constant = constant.Number();
    }
  }
  for (const Link& link : node.sources) {
    if (link.object->kind != "AnimationCurve") continue;
    tracks[ComponentOf(link.property)].curve = link.object->record;
  }
  for (const Link& target : node.destinations) {
    for (size_t component = 0; component < tracks.size() && !target.property.empty(); ++component) {
      Track track = tracks[component];
      if (track.curve == nullptr && !track.constant) continue;
      track.object = target.object;
      track.property = target.property;
      track.component = component;
      if (track.blend == ChannelBlend::kAdd && track.property == "Lcl Scaling" &&
          multiplies_scale) {
        track.blend = ChannelBlend::kMultiply;
      }
      if (track.property == "Visibility") track.blend = ChannelBlend::kReplace;
      take.tracks.push_back(track);
    }
  }
}

Take ReadStack(const Document& document, const Object& stack) {
  Take take = {stack.name};
  bool is_base = true;
  for (const Object* layer : stack.Sources("AnimationLayer")) {
    document.Spend(sizeof(Link) * (layer->sources.size() + layer->record->descendants));
    const Properties properties = layer->ReadProperties();
    Track shared = {};
    if (!std::exchange(is_base, false)) {
      if (properties.Number("Mute", 0) != 0) continue;
      if (properties.Number("BlendMode", 0) == 0) shared.blend = ChannelBlend::kAdd;
      shared.weight = properties.Number("Weight", 100) / 100;
    }
    const bool multiplies_scale = properties.Number("ScaleAccumulationMode", 0) == 0;
    for (const Object* node : layer->Sources("AnimationCurveNode")) {
      AddCurveNode(document, *node, shared, multiplies_scale, take);
    }
  }
  return take;
}

void AddOldTrack(const Object& object, std::string_view property, size_t component,
                 const Record& channel, Take& take) {
  ThrowIfStopped();
  const double constant = channel["Default"].Number(NAN);
  take.tracks.push_back({&object, property, component, &channel,
                         std::isnan(constant) ? std::nullopt : std::optional(constant)});
}

// "Transform" holds the channels "T", "R" and "S", and each of those "X", "Y" and "Z".
void AddOldTransform(const Object& object, const Record& transform, Take& take) {
  for (const Record& vector : transform) {
    const std::string_view letter = vector.String();
    const std::string_view property = letter == "T"   ? "Lcl Translation"
                                      : letter == "R" ? "Lcl Rotation"
                                      : letter == "S" ? "Lcl Scaling"
                                                      : "";
    for (const Record& part : vector) {
      if (part.name == "Channel")
        AddOldTrack(object, property, ComponentOf(part.String()), part, take);
    }
  }
}

Take ReadOldTake(const Document& document, const Record& record) {
  Take take = {record.String()};
  for (const Record& entry : record) {
    ThrowIfStopped();
    const Object* object = entry.name == "Model" ? document.Find(entry.At(0)) : nullptr;
    if (object == nullptr) continue;
    for (const Record& channel : entry) {
      if (channel.name != "Channel") continue;
      if (channel.String() == "Transform") {
        AddOldTransform(*object, channel, take);
      } else {
        AddOldTrack(*object, channel.String(), 0, channel, take);
      }
    }
  }
  return take;
}

}  // namespace

std::vector<Take> ReadTakes(const Document& document) {
  std::vector<Take> takes;
  for (const Object& object : document.Objects()) {
    if (object.kind == "AnimationStack") takes.push_back(ReadStack(document, object));
  }
  if (!takes.empty()) return takes;
  for (const Record& record : document.Root()["Takes"]) {
    if (record.name == "Take") takes.push_back(ReadOldTake(document, record));
  }
  return takes;
}

}  // namespace rasterd::fbx
