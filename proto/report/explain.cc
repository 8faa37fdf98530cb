#include "proto/report/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "core/base/parsing.h"
#include "core/output/renderer.h"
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

// Of finite numbers. A float keeps its own shortest digits.
template <class... Numbers>
std::string ListOf(Numbers... numbers) {
  return JsonList({fmt::format("{}", numbers)...});
}

std::string ListOf(Vec3f v) { return ListOf(v.x, v.y, v.z); }
std::string ListOf(Rgba8 c) { return ListOf(int{c.r}, int{c.g}, int{c.b}, int{c.a}); }

template <class Number>
std::string OrNull(const std::optional<Number>& number) {
  return number ? fmt::format("{}", *number) : "null";
}

JsonObject& AddPoint(const PointTest& test, Topology shape, JsonObject& object) {
  if (shape == Topology::kTriangles) {
    object.Add("edges", ListOf(test.edges[0], test.edges[1], test.edges[2]));
  }
  return object.Add("z", OrNull(test.z));
}

std::string PrimitiveJson(const TracedPrimitive& primitive, const Explanation& explanation) {
  std::vector<std::string> corners;
  for (const auto& corner : primitive.Corners()) corners.push_back(ListOf(corner[0], corner[1]));
  std::vector<std::string> samples;
  for (const PointTest& test : primitive.samples) {
    JsonObject sample;
    sample.AddString("outcome", OutcomeName(test.outcome));
    samples.push_back(AddPoint(test, primitive.shape, sample).Text());
  }
  JsonObject object;
  object.AddCount("triangle_id", primitive.id)
      .AddString("outcome", OutcomeName(primitive.outcome))
      .AddCount("object_id", primitive.object_id)
      .AddString("shape", ShapeName(primitive.shape))
      .Add("cut", primitive.cut ? "true" : "false")
      .Add("corners", JsonList(corners))
      .AddString("centre", OutcomeName(primitive.centre.outcome));
  AddPoint(primitive.centre, primitive.shape, object)
      .Add("depth", OrNull(primitive.depth))
      .Add("samples", JsonList(samples, Layout::kIndented));
  if (primitive.outcome == Outcome::kVisible) {
    const VisibleSurface& surface = *explanation.visible;
    object.Add("barycentric", ListOf(surface.barycentric))
        .Add("uv", ListOf(surface.uv.x, surface.uv.y))
        .Add("mip", OrNull(surface.mip))
        .Add("albedo", ListOf(surface.albedo))
        .Add("normal", ListOf(surface.normal))
        .Add("color", ListOf(explanation.color));
  }
  return object.Text(Layout::kIndented);
}

std::string ExplanationJson(int x, int y, const Explanation& explanation,
                            const Warnings& warnings) {
  std::vector<std::string> samples;
  for (const TracedSample& sample : explanation.samples) {
    samples.push_back(JsonObject()
                          .AddNumber("x", x + 1.0 * sample.place.x / kSixteenths)
                          .AddNumber("y", y + 1.0 * sample.place.y / kSixteenths)
                          .AddCount("triangle_id", sample.id)
                          .Text());
  }
  uint32_t visible = 0;
  std::vector<std::string> primitives;
  for (const TracedPrimitive& primitive : explanation.primitives) {
    if (primitive.outcome == Outcome::kVisible) visible = primitive.id;
    primitives.push_back(PrimitiveJson(primitive, explanation));
  }
  return JsonObject()
      .AddCount("x", x)
      .AddCount("y", y)
      .Add("color", ListOf(explanation.color))
      .AddCount("triangle_id", visible)
      .Add("samples", JsonList(samples, Layout::kIndented))
      .Add("triangles", JsonList(primitives, Layout::kIndented))
      .Add("warnings", WarningsJson(warnings))
      .Text(Layout::kIndented);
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
  const PosedScene posed = PoseScene(spec, assets);
  const Views views = ResolveViews(spec, posed);
  const Explanation explanation =
      Renderer(posed.scene, spec.pipeline).Explain(views.list[view].view, x, y);
  return {ExplanationJson(x, y, explanation, views.warnings), ExplanationText(x, y, explanation),
          views.warnings};
}

}  // namespace rasterd
