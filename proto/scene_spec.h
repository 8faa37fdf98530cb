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

struct InlineMesh {
  std::shared_ptr<const Mesh> mesh;
  Vec3 origin = {0, 0, 0};   // was taken from the positions before they became floats
  bool translucent = false;  // some vertex colour is
};

enum class NormalsMode { kAuto, kFlat, kSmooth };

struct VertexScalars;

// Has exactly one of `model`, `shape` and `mesh`.
struct ObjectSpec {
  std::optional<std::string> model;
  std::optional<Shape> shape;
  std::optional<InlineMesh> mesh;
  PoseOptions pose;  // its transform is the object's, whatever the geometry
  NormalsMode normals = NormalsMode::kAuto;
  std::optional<uint32_t> id;
  MaterialSpec material;
  std::shared_ptr<const VertexScalars> scalars;
};

struct ViewSize {
  int width = 512;
  int height = 512;
};

struct ViewSpec {
  std::string name;  // empty for the only view of a scene without `views`
  Camera camera;
  std::optional<ViewSize> size;
};

struct Background {
  Color color = {0, 0, 0, 0};
  bool environment = false;
};

struct EnvironmentSpec {
  EnvironmentKind kind = EnvironmentKind::kStudio;
  std::string file;  // for kImage
};

// Either a list, or a turntable of the scene's orbit camera.
struct ViewsSpec {
  std::vector<ViewSpec> list;
  int turntable = 0;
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
  Background background;
  std::vector<ObjectSpec> objects;
  Camera camera;
  ViewsSpec views;
  std::optional<Vec3> up;
  std::optional<std::vector<Light>> lights;
  EnvironmentSpec environment;
  Look look;  // but for its environment
  PipelineSpec pipeline;
  GpuSpec gpu;
  std::vector<const Output*> outputs;  // each once
  std::optional<double> depth_scale;
  bool strict = false;

  [[nodiscard]] size_t ViewCount() const {
    return std::max<size_t>(views.turntable + views.list.size(), 1);
  }
  // In drawing order. A scene without `views` has one, which is empty.
  [[nodiscard]] std::vector<std::string> ViewNames() const;
  // One for each view of a list, and else the scene's.
  [[nodiscard]] std::vector<ViewSize> ViewSizes() const;
  // Of each model, texture and environment, as the scene spells it.
  [[nodiscard]] std::set<std::string> FileNames() const;
  [[nodiscard]] bool HasOutput(std::string_view name) const;
  [[nodiscard]] Channels NeededChannels() const;
};

// The name of the view at this position among `count`, if it has none of its own: "000".
std::string NumberedViewName(size_t index, size_t count);

// That of "color.png".
const Output& ColorOutput();

// "color.png", or "VIEW/color.png".
std::string OutputName(const std::string& view, const Output& output);

}  // namespace rasterd
