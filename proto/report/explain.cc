#include "proto/report/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/base/parsing.h"
#include "core/output/renderer.h"
#include "core/scene/lens.h"
#include "proto/json/text.h"
#include "proto/keys/suggest.h"
#include "proto/load/views.h"
#include "proto/report/explain_text.h"
#include "proto/report/manifest.h"
#include "proto/scene_spec.h"

namespace rasterd {
namespace {

int ReadCoordinate(std::string_view axis, const std::string& text) {
  if (const std::optional<int> value = ParseNumber(text, INT_MIN, INT_MAX)) return *value;
  throw Error(ErrorKind::kUnreadable, "bad_pixel",
              fmt::format("{} must be a whole number of pixels from the image's top left, from 0 "
                          "to one less than its size, not {}.",
                          axis, JsonString(text)));
}

size_t FindView(const std::vector<std::string>& names, const std::optional<std::string>& wanted) {
  if (!wanted) return 0;
  const auto found = std::ranges::find(names, *wanted);
  if (found != names.end()) return found - names.begin();
  constexpr size_t kMostListed = 12;
  const std::vector<std::string_view> listed(names.begin(),
                                             names.begin() + std::min(names.size(), kMostListed));
  const std::string remedy =
      names[0].empty() ? "The scene has no views, so name none."
                       : fmt::format("Use {}{}.", Alternatives(listed),
                                     names.size() > kMostListed ? ", or a later one" : "");
  throw Error(ErrorKind::kInvalid, "unknown_view",
              fmt::format("There is no view {}. {}", JsonString(*wanted), remedy));
}

Json ListOf(Vec3f v) { return {JsonFloat(v.x), JsonFloat(v.y), JsonFloat(v.z)}; }
Json ListOf(Rgba8 c) { return {c.r, c.g, c.b, c.a}; }

Json OrNull(std::optional<float> number) { return number ? JsonFloat(*number) : Json(); }

void AddPoint(const PointTest& test, Topology shape, Json& json) {
  if (shape == Topology::kTriangles) json["edges"] = test.edges;
  json["z"] = test.z ? Json(*test.z) : Json();
}

Json PrimitiveJson(const TracedPrimitive& primitive, const Explanation& explanation) {
  const auto corners = primitive.Corners();
  Json json = {{"triangle_id", primitive.id},
               {"outcome", OutcomeName(primitive.outcome)},
               {"object_id", primitive.object_id},
               {"shape", ShapeName(primitive.shape)},
               {"cut", primitive.cut},
               {"corners", Json::array_t(corners.begin(), corners.end())},
               {"centre", OutcomeName(primitive.centre.outcome)}};
  AddPoint(primitive.centre, primitive.shape, json);
  json["depth"] = OrNull(primitive.depth);
  json["samples"] = LongList(primitive.samples.size(), [&](size_t i) {
    Json sample = {{"outcome", OutcomeName(primitive.samples[i].outcome)}};
    AddPoint(primitive.samples[i], primitive.shape, sample);
    return sample;
  });
  if (primitive.outcome == Outcome::kVisible) {
    const VisibleSurface& surface = *explanation.visible;
    json["barycentric"] = ListOf(surface.barycentric);
    json["uv"] = {JsonFloat(surface.uv.x), JsonFloat(surface.uv.y)};
    json["mip"] = OrNull(surface.mip);
    json["albedo"] = ListOf(surface.albedo);
    json["normal"] = ListOf(surface.normal);
    json["color"] = ListOf(explanation.color);
  }
  return json;
}

std::string ExplanationJson(int x, int y, const Explanation& explanation,
                            const Warnings& warnings) {
  const auto sample_json = [&](size_t i) -> Json {
    const TracedSample& sample = explanation.samples[i];
    return {{"x", x + 1.0 * sample.place.x / kSixteenths},
            {"y", y + 1.0 * sample.place.y / kSixteenths},
            {"triangle_id", sample.id}};
  };
  const std::vector<TracedPrimitive>& primitives = explanation.primitives;
  const auto primitive_json = [&](size_t i) { return PrimitiveJson(primitives[i], explanation); };
  uint32_t visible = 0;
  for (const TracedPrimitive& primitive : primitives) {
    if (primitive.outcome == Outcome::kVisible) visible = primitive.id;
  }
  return JsonText({{"x", x},
                   {"y", y},
                   {"color", ListOf(explanation.color)},
                   {"triangle_id", visible},
                   {"samples", LongList(explanation.samples.size(), sample_json)},
                   {"triangles", LongList(primitives.size(), primitive_json, Layout::kIndented,
                                          Layout::kIndented)},
                   {"warnings", Verbatim(WarningsJson(warnings))}},
                  Layout::kIndented);
}

}  // namespace

PixelReport Explain(const Request& request, const Source& source, const PixelQuery& query) {
  const int x = ReadCoordinate("x", query.x);
  const int y = ReadCoordinate("y", query.y);
  const size_t view = FindView(request.Spec().ViewNames(), query.view);
  // The outputs decide which textures are loaded.
  const Request color_alone = request.WithColorAlone();
  const SceneSpec& spec = color_alone.Spec();
  const Assets assets = LoadAssets(spec, source);
  const Views views(spec, assets);
  const Shot shot = views.At(view);
  if (shot.resolved.view.lens) {
    throw NotThroughLens("explain", CameraPointer(spec, view) + "/distortion");
  }
  Warnings warnings = views.SharedWarnings();
  warnings.Add(shot.warnings);
  const Explanation explanation =
      Renderer(shot.posed->scene, spec.pipeline).Explain(shot.resolved.view, x, y);
  return {ExplanationJson(x, y, explanation, warnings), ExplanationText(x, y, explanation),
          warnings};
}

}  // namespace rasterd
