#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "core/scene/framing.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

constexpr NumberType kSide = WholeNumber(1, kMaxImageSide);

std::optional<int> ParseSide(std::string_view text) {
  return ParseNumber(TrimSpaces(text), 1, kMaxImageSide);
}

// A view's name becomes a folder's, in a zip that may be unpacked on any system.
struct ViewNameType : TextType {
  static std::string Read(const Value& value) {
    constexpr std::string_view kReserved = R"(/\:*?"<>|)";
    std::string name = value.AsText().value_or("");
    const bool has_control =
        std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 127; });
    if (name.empty() || name.size() > 100 || name.starts_with('.') || has_control ||
        name.find_first_of(kReserved) != std::string::npos || LowerCase(name) == "manifest.json") {
      throw value.NotA("a plain file name",
                       fmt::format(" It has 1 to 100 bytes, no dot at its start and none of {}, "
                                   "and is not manifest.json.",
                                   kReserved));
    }
    return name;
  }
};

// The position of each object that has a name.
using ObjectsByName = std::map<std::string_view, size_t>;

// {NAME: {...}}
struct ObjectChangesType {
  const SceneSpec& scene;
  const ObjectsByName& by_name;

  static auto ChangeOf(const ObjectSpec& object, size_t index) {
    return RecordOf<ObjectChange>([&object, index](Keys& keys, ObjectChange& change) {
      change = {.object = index, .time = object.pose.time};
      TransformParts parts = object.name ? object.name->transform : TransformParts();
      DeclareTransform(keys, parts);
      change.transform = parts.Product();
      keys.Add("time", change.time, kAnyNumber, "Seconds into the model's animation.");
      if (change.time && !object.model) {
        keys.Refuse("/time", "conflicting_keys", "is only for an object that has a model.");
      }
      std::optional<bool> visible;
      keys.Add("visible", visible, BooleanType{}, "Whether it is drawn in this view.");
      change.visible = visible.value_or(object.visible);
    });
  }

  [[nodiscard]] Error Unknown(std::string_view name, const std::string& pointer) const {
    constexpr size_t kMostListed = 20;
    std::string known;
    size_t listed = 0;
    for (auto each = by_name.begin(); each != by_name.end() && listed < kMostListed; ++each) {
      known += (listed++ > 0 ? ", " : "") + Excerpt(each->first);
    }
    return {ErrorKind::kInvalid, "unknown_object",
            fmt::format("{}: No object has the name {}. {}", pointer, Excerpt(name),
                        by_name.empty() ? R"(Give the object a "name".)"
                                        : fmt::format("The names are {}{}.", known,
                                                      by_name.size() > listed ? " and more" : "")),
            pointer};
  }

  [[nodiscard]] std::vector<ObjectChange> Read(const Value& value) const {
    if (!value.IsObject()) throw value.NotA("changes by each object's name: {NAME: {...}}");
    std::vector<ObjectChange> changes;
    for (const std::string_view name : value.MemberKeys()) {
      const auto found = by_name.find(name);
      if (found == by_name.end()) throw Unknown(name, value.Pointer() + PointerStep(name));
      if (const std::optional<Value> change = value.Member(name)) {
        changes.push_back(ChangeOf(scene.objects[found->second], found->second).Read(*change));
      }
    }
    std::ranges::sort(changes, {}, &ObjectChange::object);
    return changes;
  }

  static Json Schema() {
    return {{"type", "object"}, {"additionalProperties", ChangeOf({}, 0).Schema()}};
  }
};

auto ViewList(const SceneSpec& scene, const ObjectsByName& by_name) {
  const auto view_type = RecordOf<ViewSpec>([&](Keys& keys, ViewSpec& view) {
    keys.Add("name", view.name, ViewNameType{},
             "The folder of the view's outputs. By default, its position: 000, 001 and so on.");
    view.camera = scene.camera;
    keys.Add("camera", view.camera, CameraKinds(), "By default, the scene's.");
    keys.Add("size", view.size, SizeType{}, "By default, the scene's.");
    keys.Add("objects", view.objects, ObjectChangesType{scene, by_name},
             "How named objects stand in this view. What it leaves out stays as in the scene.");
    const bool has_own = keys.Has("background") || keys.Has("lights") || keys.Has("environment");
    Surroundings surroundings = has_own ? scene.surroundings : Surroundings();
    DeclareSurroundings(keys, surroundings);
    if (has_own) view.surroundings = std::make_shared<const Surroundings>(std::move(surroundings));
  });
  return ListType<decltype(view_type)>{view_type, kSceneViews};
}

void DeclareRound(Keys& keys, ViewsSpec& views) {
  constexpr NumberType kCount = WholeNumber(1, kSceneViews.most);
  std::optional<int> turntable;
  std::optional<int> sphere;
  std::optional<int> frames;
  keys.Add("turntable", turntable, kCount,
           "The number of views in one turn of the scene's orbit camera.");
  keys.Add("sphere", sphere, kCount, "The number of views that are spread evenly all around.");
  keys.Add("frames", frames, kCount,
           "The number of views of the models' animations, at fps, from a camera that is still.");
  keys.Exclude("sphere", "turntable");
  keys.Exclude("frames", "turntable");
  keys.Exclude("frames", "sphere");
  if (!turntable && !sphere && !frames) {
    keys.Refuse("/turntable", "missing_key",
                R"(is missing. Give "turntable", "sphere" or "frames" a number of views.)");
  }
  views.round = frames ? Round::kFrames : sphere ? Round::kSphere : Round::kTurntable;
  views.round_size = frames.value_or(sphere.value_or(turntable.value_or(0)));
}

constexpr RecordType<ViewsSpec> kRound = {DeclareRound};
constexpr std::array<std::string_view, 1> kSixSidesName = {"six_sides"};

}  // namespace

ViewSize SizeType::Read(const Value& value) {
  const auto side = [](const Value& number) { return static_cast<int>(kSide.Read(number)); };
  if (value.AsNumber()) return {side(value), side(value)};
  if (value.Size() == 2) return {side(value[0]), side(value[1])};
  const std::string text = LowerCase(value.AsText().value_or(""));
  const size_t cross = text.find('x');
  const std::optional<int> width = ParseSide(text.substr(0, cross));
  const std::optional<int> height = ParseSide(text.substr(cross + 1));
  if (width && height) return {*width, *height};
  throw value.NotA(
      fmt::format(R"(one number, [width, height] or "WxH", each from 1 to {})", kMaxImageSide));
}

Json SizeType::Schema() {
  return AnyOf(
      {kSide.Schema(), ListSchema(kSide.Schema(), 2, 2), PatternSchema("^[0-9]+([xX][0-9]+)?$")});
}

Json SizeType::Write(ViewSize size) { return {size.width, size.height}; }

ViewsSpec ViewsType::Read(const Value& value) const {
  if (value.IsObject()) return kRound.Read(value);
  if (LowerCase(value.AsText().value_or("")) == kSixSidesName[0]) {
    return {.round = Round::kSides, .round_size = kSixSides.size()};
  }
  if (value.Size() == 0) {
    throw value.NotA(
        R"(a list of views, "six_sides", {"turntable": N}, {"sphere": N} or {"frames": N})");
  }
  ObjectsByName by_name;
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    if (const auto& name = scene.objects[i].name) by_name.emplace(name->text, i);
  }
  ViewsSpec views = {ViewList(scene, by_name).Read(value)};
  std::set<std::string> taken;
  for (size_t i = 0; i < views.list.size(); ++i) {
    std::string& name = views.list[i].name;
    if (name.empty()) name = NumberedViewName(i, views.list.size());
    if (taken.insert(LowerCase(name)).second) continue;
    const std::string pointer = value[i].Pointer() + "/name";
    throw Error(ErrorKind::kInvalid, "duplicate_view",
                fmt::format("{} is {}, as an earlier view's is. Give each view a name of its own, "
                            "whatever the letter case.",
                            pointer, Excerpt(name)),
                pointer);
  }
  return views;
}

Json ViewsType::Schema() const {
  return AnyOf({ViewList(scene, {}).Schema(), kRound.Schema(), ChoiceSchema(kSixSidesName)});
}

}  // namespace rasterd
