#include "proto/keys/figure_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"
#include "proto/keys/types.h"
#include "proto/vertex_scalars.h"

namespace rasterd {
namespace {

constexpr NumberType kPixels = {.low = 0.1, .high = 256};

struct ScalarsType {
  static std::vector<double> Read(const Value& value) {
    if (!value.IsList()) throw value.NotA("a list with a number for each vertex");
    std::vector<double> numbers(value.Size());
    ForEachIndex(numbers.size(), [&](size_t i) {
      const Value entry = value[i];
      numbers[i] = kAnyNumber.Read(entry.Size() == 1 ? entry[0] : entry);
    });
    return numbers;
  }
  static Json Schema() {
    return ListSchema(AnyOf({kAnyNumber.Schema(), ListSchema(kAnyNumber.Schema(), 1, 1)}));
  }
};

struct ScalarRange {
  double low, high;
};

struct RangeType {
  static ScalarRange Read(const Value& value) {
    std::array<double, 2> ends{};
    ReadNumbers(value, ends);
    if (ends[0] >= ends[1]) throw value.NotA("[low, high], with low below high");
    return {ends[0], ends[1]};
  }
  static Json Schema() { return ListSchema(kAnyNumber.Schema(), 2, 2); }
};

Buffer<Vec2f> PlacesInColormap(const std::vector<double>& scalars,
                               std::optional<ScalarRange> range) {
  if (scalars.empty()) return {};
  if (!range) {
    const auto [low, high] = std::ranges::minmax(scalars);
    range = {low, high};
  }
  // A vertex outside the range stays outside, so that the values between are right. Floats could
  // not tell the colours apart beside one that is farther out than this.
  constexpr double kFarthest = 1e4;
  // Halves cannot overflow.
  const double half_span = range->high / 2 - range->low / 2;
  return MakeBuffer(scalars.size(), [&](size_t i) {
    const double place = half_span > 0 ? (scalars[i] / 2 - range->low / 2) / half_span : 0;
    return Vec2f{static_cast<float>(std::clamp(place, -kFarthest, kFarthest)), 0};
  });
}

void GiveToInlineMesh(Keys& keys, Buffer<Vec2f> uvs, InlineMesh& inline_mesh) {
  Mesh mesh = *inline_mesh.mesh;
  if (!mesh.colors.empty()) {
    keys.Refuse("/scalars", "conflicting_keys",
                R"(cannot stand beside the mesh's "colors". Keep one of them.)");
  }
  if (uvs.size() != mesh.positions.size()) {
    keys.Refuse("/scalars", "wrong_count",
                fmt::format("has {} entries, and needs one for each of the {} vertices.",
                            uvs.size(), mesh.positions.size()));
    return;
  }
  mesh.uvs[VertexScalars::kUvSet] = std::move(uvs);
  inline_mesh.mesh = FinishMesh(std::move(mesh));
}

void DeclareScalars(Keys& keys, ObjectSpec& object) {
  static const ChoiceType<Colormap> kColormaps = {
      {"viridis", "plasma", "magma", "inferno", "cividis", "turbo", "coolwarm", "gray"}};
  std::optional<std::vector<double>> numbers;
  VertexScalars scalars;
  std::optional<ScalarRange> range;
  keys.Add("scalars", numbers, ScalarsType{},
           "A number for each vertex of an inline mesh or a point cloud, shown as a colour.");
  keys.Add("colormap", scalars.colormap, kColormaps, "The colours of the scalars.");
  keys.Add(
      "range", range, RangeType{},
      "The scalars at the two ends of the colour map. By default, the least and the greatest.");
  if (!numbers) {
    if (keys.Has("colormap") || keys.Has("range")) {
      keys.Refuse("/scalars", "missing_key",
                  R"(is missing. "colormap" and "range" need a number for each vertex.)");
    }
    return;
  }
  keys.Exclude("scalars", "shape");
  if (object.material.texture) {
    keys.Refuse("/scalars", "conflicting_keys",
                R"(cannot stand beside the material's "texture". Keep one of them.)");
  }
  Buffer<Vec2f> uvs = PlacesInColormap(*numbers, range);
  if (object.mesh) {
    GiveToInlineMesh(keys, std::move(uvs), *object.mesh);
  } else {
    scalars.uvs = std::move(uvs);
  }
  object.scalars = std::make_shared<const VertexScalars>(std::move(scalars));
}

}  // namespace

void DeclareFigure(Keys& keys, ObjectSpec& object) {
  keys.Add("point_size", object.material.point_size, kPixels,
           "Draws points as anti-aliased discs, this many pixels across.");
  keys.Add("line_width", object.material.line_width, kPixels,
           "Draws lines anti-aliased, this many pixels wide, with round ends.");
  DeclareScalars(keys, object);
}

}  // namespace rasterd
