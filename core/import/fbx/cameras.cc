#include "core/import/fbx/cameras.h"

#include <algorithm>
#include <map>

#include "core/math/portable.h"

namespace rasterd::fbx {
namespace {

enum class ApertureMode { kBoth, kHorizontal, kVertical, kFocalLength };
enum class GateFit { kNone, kVertical, kHorizontal, kFill, kOverscan };

double AspectOf(const Properties& lens) {
  const double film = lens.Number("FilmWidth", 0.816) / lens.Number("FilmHeight", 0.612);
  const double picture = lens.Number("AspectWidth", 0) / lens.Number("AspectHeight", 0);
  return picture > 0 && std::isfinite(picture) ? picture : film;
}

// What a stated width is divided by to give the height. Blender states the longer side.
double WidthPerHeight(const Document& document, const Properties& lens) {
  return document.IsFromBlender() ? std::max(AspectOf(lens), 1.0) : AspectOf(lens);
}

// Of the part of the film that the picture shows, in inches.
double ShownFilmHeight(const Document& document, const Properties& lens) {
  const auto is = [&](GateFit fit) { return lens.Number("GateFit", 0) == static_cast<int>(fit); };
  const double height = lens.Number("FilmHeight", 0.612);
  const double by_width = lens.Number("FilmWidth", 0.816) / WidthPerHeight(document, lens);
  if (is(GateFit::kHorizontal)) return by_width;
  if (is(GateFit::kFill)) return std::min(height, by_width);
  return is(GateFit::kOverscan) ? std::max(height, by_width) : height;
}

double VerticalDegrees(const Document& document, const Properties& lens) {
  const auto is = [&](ApertureMode mode) {
    return lens.Number("ApertureMode", 2) == static_cast<int>(mode);
  };
  if (is(ApertureMode::kBoth)) return lens.Number("FieldOfViewY", 0);
  const double degrees = lens.Number("FieldOfView", 0);
  if (is(ApertureMode::kHorizontal) && degrees > 0 && degrees < 180) {
    return 2 * Atan2Degrees(TanDegrees(degrees / 2), AspectOf(lens));
  }
  if (!is(ApertureMode::kFocalLength)) return degrees;
  constexpr double kMillimetersInInch = 25.4;
  return 2 * Atan2Degrees(ShownFilmHeight(document, lens) * kMillimetersInInch / 2,
                          lens.Number("FocalLength", 0));
}

ModelCamera ReadLens(const Document& document, const Properties& lens) {
  ModelCamera camera = {.orthographic = lens.Number("CameraProjectionType", 0) == 1};
  if (const double degrees = VerticalDegrees(document, lens); degrees > 0 && degrees < 180) {
    camera.fov_degrees = degrees;
  }
  // A zoom of 1 is Maya's usual view, which is 30 units wide. Blender writes metres.
  const double unit =
      document.IsFromBlender() ? 100 / document.Settings().Number("UnitScaleFactor", 1) : 30;
  if (const double height = lens.Number("OrthoZoom", 1) * unit / WidthPerHeight(document, lens);
      height > 0 && std::isfinite(height)) {
    camera.height = height;
  }
  return camera;
}

}  // namespace

void ReadCameras(const Document& document, const Hierarchy& hierarchy, Model& model) {
  std::map<const Object*, ModelCamera> lenses;
  for (int32_t node = 0; node < std::ssize(hierarchy.sources); ++node) {
    const Object& object = *hierarchy.sources[node].object;
    // The "Producer" cameras are the viewports of MotionBuilder, which old files always list.
    if (object.subkind != "Camera" || object.name.starts_with("Producer ")) continue;
    const Object* attribute = object.Source("NodeAttribute");
    const auto [lens, is_new] = lenses.try_emplace(attribute != nullptr ? attribute : &object);
    if (is_new) lens->second = ReadLens(document, lens->first->ReadProperties());
    ModelCamera& camera = model.cameras.emplace_back(lens->second);
    camera.name = object.name;
    camera.node = static_cast<int32_t>(model.nodes.size());
    // It looks along its node's X.
    model.nodes.push_back(
        {.parent = node, .transform = FromAxes({0, 0, 1}, {0, 1, 0}, {-1, 0, 0})});
    for (const Link& link : object.sources) {
      const int32_t target = hierarchy.nodes[document.IndexOf(*link.object)];
      if (link.property == "LookAtProperty" && target != Node::kRoot) camera.target = target;
    }
  }
}

}  // namespace rasterd::fbx
