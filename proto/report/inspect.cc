#include "proto/report/inspect.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <functional>
#include <nlohmann/json.hpp>
#include "core/base/checked.h"
#include "core/scene/extent.h"
#include "proto/json/text.h"
#include "proto/load/locate.h"
#include "proto/load/posed_scene.h"
#include "proto/load/views.h"
#include "proto/report/manifest.h"
#include "proto/report/plate_json.h"

namespace rasterd {
namespace {

// Keeps the JSON and the text for a person in step.
class Report {
 public:
  void Add(std::string_view key, Json json, std::string_view text) {
    json_[key] = std::move(json);
    if (!text.empty()) text_ += fmt::format("{:<12}{}\n", key, text);
  }
  void AddCount(std::string_view key, uint64_t count) {
    Add(key, count, count > 0 ? std::to_string(count) : "");
  }
  // A model's names may hold anything, so the text has them as JSON too.
  template <class Entry, class Describe>
  void AddList(std::string_view key, const std::vector<Entry>& entries, const Describe& describe) {
    constexpr size_t kMostShown = 20;
    const auto entry = [&](size_t i) -> Json { return describe(entries[i]); };
    std::string text = entries.empty() ? "" : std::to_string(entries.size());
    for (size_t i = 0; i < std::min(entries.size(), kMostShown); ++i) {
      text += "\n  " + JsonText(entry(i));
    }
    if (entries.size() > kMostShown) text += "\n  ...";
    Add(key, LongList(entries.size(), entry), text);
  }

  Inspection Finish(const Warnings& warnings) {
    json_["warnings"] = Verbatim(WarningsJson(warnings));
    return {JsonText(json_, Layout::kIndented), text_, warnings};
  }

 private:
  Json json_ = Json::object();
  std::string text_;
};

std::string HexColor(Color color) {
  const auto byte = [](double value) { return std::lround(std::clamp(value, 0.0, 1.0) * 255); };
  return fmt::format("#{:02x}{:02x}{:02x}{}", byte(LinearToSrgb(color.r)),
                     byte(LinearToSrgb(color.g)), byte(LinearToSrgb(color.b)),
                     color.a < 1 ? fmt::format("{:02x}", byte(color.a)) : "");
}

Json MaterialJson(const std::shared_ptr<const Material>& material) {
  constexpr std::array<std::string_view, 3> kAlphaModes = {"opaque", "mask", "blend"};
  Json json = {{"name", material->name}, {"color", HexColor(material->base_color)}};
  if (const auto& image = material->Map(MapKind::kBaseColor).image) json["texture"] = image->name;
  json["metallic"] = JsonFloat(material->metallic);
  json["roughness"] = JsonFloat(material->roughness);
  json["alpha_mode"] = kAlphaModes[static_cast<size_t>(material->alpha_mode)];
  json["double_sided"] = material->double_sided;
  return json;
}

Json ImageJson(const std::shared_ptr<const EncodedImage>& image) {
  return {{"name", image->name}, {"bytes", image->bytes.view.size()}};
}

Json CameraJson(const ModelCamera& camera) {
  return {{"name", camera.name},
          {"projection", camera.orthographic ? "orthographic" : "perspective"}};
}

Json AnimationJson(const Animation& animation) {
  return {{"name", animation.name},
          {"duration", JsonFloat(static_cast<float>(animation.Duration()))}};
}

std::string AxisName(Vec3 up) {
  int axis = 0;
  for (const int other : {1, 2}) axis = std::abs(up[other]) > std::abs(up[axis]) ? other : axis;
  return fmt::format("{}{}", up[axis] < 0 ? "-" : "", "xyz"[axis]);
}

void AddGeometry(Report& report, std::span<const Item> items) {
  const auto count = [&](Topology topology) {
    uint64_t primitives = 0;
    for (const Item& item : items) {
      if (item.mesh->topology == topology) primitives += item.mesh->PrimitiveCount();
    }
    return primitives;
  };
  uint64_t vertices = 0;
  for (const Item& item : items) vertices += item.mesh->positions.size();
  report.AddCount("triangles", count(Topology::kTriangles));
  report.AddCount("lines", count(Topology::kLines));
  report.AddCount("points", count(Topology::kPoints));
  report.AddCount("vertices", vertices);

  const Bounds bounds = TightBounds(items);
  if (bounds.IsEmpty()) return report.Add("bounds", nullptr, "none");
  const auto words = [](Vec3 v) {
    return fmt::format("{:.7g}, {:.7g}, {:.7g}", v.x + 0.0, v.y + 0.0, v.z + 0.0);
  };
  report.Add("bounds", {{"min", JsonVector(bounds.low)}, {"max", JsonVector(bounds.high)}},
             fmt::format("{} to {}", words(bounds.low), words(bounds.high)));
  report.Add("size", JsonVector(bounds.Size()), words(bounds.Size()));
}

void AddPlate(Report& report, uint32_t plate, uint32_t count) {
  if (count == 0) return;
  report.Add("plate", PlateJson(plate),
             fmt::format("{} of {}", plate == kAllPlates ? "all" : std::to_string(plate), count));
  report.Add("plates", count, "");
}

}  // namespace

Inspection Inspect(const Request& request, const Source& source) {
  const SceneSpec& spec = request.Spec();
  const auto object =
      std::ranges::find_if(spec.objects, [](const ObjectSpec& o) { return o.model.has_value(); });
  if (object == spec.objects.end()) {
    throw Error(ErrorKind::kInvalid, "no_model",
                R"(The scene has no object with a "model". Inspect a model file.)", "/objects");
  }
  const size_t index = object - spec.objects.begin();
  const std::shared_ptr<const Model> model = Locate(fmt::format("/objects/{}/model", index), [&] {
    return CheckedAfterwards([&] { return source.LoadModel(*object->model); },
                             [&] { source.ThrowIfChanged(); });
  });
  const PosedModel posed = PoseObject(*model, object->pose, index);
  Warnings warnings = model->warnings;
  if (const auto warning = OffPlateWarning(*model, posed.plate)) warnings.Add(*warning);
  RefuseWarnings(spec, warnings);

  Report report;
  report.Add("format", model->format, model->format);
  AddPlate(report, posed.plate, model->plate_count);
  AddGeometry(report, posed.items);
  const std::string unit = JsonString(model->unit);
  report.Add("unit", model->unit.empty() ? Json() : Json(model->unit),
             unit.substr(1, unit.size() - 2));
  report.Add("up", AxisName(model->up), AxisName(model->up));
  report.AddList("materials", MaterialsOf(*model), MaterialJson);
  report.AddList("textures", ImagesOf(*model), ImageJson);
  report.AddList("cameras", model->cameras, CameraJson);
  report.AddList("animations", model->animations, AnimationJson);
  report.AddList("variants", model->variants, std::identity());
  report.AddCount("lights", model->lights.size());
  return report.Finish(warnings);
}

}  // namespace rasterd
