#pragma once
#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/compare/driver.h"
#include "core/output/outputs.h"
#include "core/raster/pipeline.h"
#include "core/scene/camera.h"
#include "core/scene/pose.h"
#include "core/scene/scene.h"
#include "core/scene/shapes.h"

// A scene as its JSON gives it, checked. The declarations in keys/ say what each field means.
namespace rasterd {

struct MaterialSpec {
  std::optional<Color> color;
  std::optional<std::string> texture;
  std::optional<double> metallic;
  std::optional<double> roughness;
  std::optional<bool> double_sided;
  // These two are keys of the object itself.
  std::optional<double> point_size;
  std::optional<double> line_width;

  bool operator==(const MaterialSpec&) const = default;
};

// Whether a material's texture is the built-in one, and no file.
bool IsChecker(std::string_view texture);

struct InlineMesh {
  std::shared_ptr<const Mesh> mesh;
  Vec3 origin = {0, 0, 0};   // was taken from the positions before they became floats
  bool translucent = false;  // some vertex colour is
};

enum class NormalsMode { kAuto, kFlat, kSmooth };

// The keys of an object's transform. Either the matrix is given, or any of the others.
struct TransformParts {
  Vec3 scale = {1, 1, 1};
  Mat4 rotation;
  Vec3 translation = {0, 0, 0};
  std::optional<Mat4> matrix;

  [[nodiscard]] Mat4 Product() const {
    return matrix ? *matrix : Translation(translation) * rotation * Scaling(scale);
  }
};

// An object that views can change.
struct ObjectName {
  std::string text;
  TransformParts transform;
};

struct VertexScalars;

// Has exactly one of `model`, `shape` and `mesh`.
struct ObjectSpec {
  std::optional<std::string> model;
  std::optional<Shape> shape;
  std::optional<InlineMesh> mesh;
  PoseOptions pose;  // its transform is the object's, whatever the geometry
  NormalsMode normals = NormalsMode::kAuto;
  std::optional<uint32_t> id;
  std::shared_ptr<const ObjectName> name;
  bool visible = true;
  std::optional<double> fit;
  std::optional<double> unit;  // its length in metres
  MaterialSpec material;
  std::shared_ptr<const VertexScalars> scalars;
};

struct ViewSize {
  int width = 512;
  int height = 512;
};

struct Background {
  Color color = {0, 0, 0, 0};
  bool environment = false;
  std::string image;  // a file, or empty
};

struct EnvironmentSpec {
  EnvironmentKind kind = EnvironmentKind::kStudio;
  std::string file;  // for kImage
  double rotation = 0;
};

// What lies around the objects. A view may have its own.
struct Surroundings {
  Background background;
  std::shared_ptr<const std::vector<Light>> lights;  // null if none are given
  EnvironmentSpec environment;
  bool names_environment = false;  // else it follows from whether there are lights
};

// How an object stands in one view.
struct ObjectChange {
  size_t object;  // its position in the scene
  Mat4 transform;
  std::optional<double> time;
  bool visible;
};

struct ViewSpec {
  std::string name;  // empty for the only view of a scene without `views`
  Camera camera;
  std::optional<ViewSize> size;
  std::vector<ObjectChange> objects;                 // in the scene's order
  std::shared_ptr<const Surroundings> surroundings;  // null if they are the scene's
};

// The views that the scene's camera takes in turn: an orbit's places, or moments of the animations.
enum class Round { kTurntable, kSphere, kSides, kFrames };

// Either a list, or a round.
struct ViewsSpec {
  std::vector<ViewSpec> list;
  Round round = Round::kTurntable;
  int round_size = 0;

  [[nodiscard]] bool MovesOrbit() const { return round_size > 0 && round != Round::kFrames; }
};

struct Strictness {
  std::set<std::string> allowed;  // codes of warnings
};

struct PipelineSpec : Pipeline {
  bool sets_grid = false;  // subpixel_bits is given, or follows from a preset
};

// What the driver does not take from our pipeline.
struct GpuPipelineSpec {
  std::optional<Cull> cull;
  std::optional<Filter> filter;
  std::optional<Antialias> antialias;
};

struct GpuSpec {
  GpuPipelineSpec pipeline;
  GpuRasterizer rasterizer = GpuRasterizer::kHardware;
};

struct SceneSpec {
  ViewSize size;
  std::vector<ObjectSpec> objects;
  Camera camera;
  ViewsSpec views;
  std::optional<Vec3> up;
  Surroundings surroundings;
  Look look;  // but for its environment
  bool light_shadows = true;
  std::optional<Outline> outline;
  MaterialSpec default_material;
  double fps = 24;
  float surface_alpha = kUsualSurfaceAlpha;
  PipelineSpec pipeline;
  GpuSpec gpu;
  // Each once: those of each view, and those that span the views.
  std::vector<const Output*> outputs;
  std::vector<const Output*> spanning_outputs;
  std::optional<double> depth_scale;
  std::optional<Strictness> strict;

  [[nodiscard]] size_t ViewCount() const {
    return std::max<size_t>(views.round_size + views.list.size(), 1);
  }
  // In drawing order. A scene without `views` has one, which is empty.
  [[nodiscard]] std::vector<std::string> ViewNames() const;
  // One for each view of a list, and else the scene's.
  [[nodiscard]] std::vector<ViewSize> ViewSizes() const;
  // Null unless the view at this position is one of a list.
  [[nodiscard]] const ViewSpec* ListedView(size_t index) const {
    return views.list.empty() ? nullptr : &views.list[index];
  }
  [[nodiscard]] const Surroundings& SurroundingsOf(const ViewSpec* view) const {
    return view != nullptr && view->surroundings ? *view->surroundings : surroundings;
  }
  // Of each model, image and environment, as the scene spells it.
  [[nodiscard]] std::set<std::string> FileNames() const;
  [[nodiscard]] bool HasOutput(std::string_view name) const;
  [[nodiscard]] Channels NeededChannels() const;
  [[nodiscard]] bool IsTraced() const;
};

// The name of the view at this position among `count`, if it has none of its own: "000".
std::string NumberedViewName(size_t index, size_t count);

// That of "color.png".
const Output& ColorOutput();

// "color.png", or "VIEW/color.png".
std::string OutputName(const std::string& view, const Output& output);

}  // namespace rasterd
