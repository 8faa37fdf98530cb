#include "core/import/fbx/geometry.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/limits.h"
#include "core/import/material_sketch.h"
#include "core/import/recentre.h"
#include "core/mesh/polygons.h"
#include "core/mesh/vertices.h"

namespace rasterd::fbx {
namespace {

constexpr std::string_view kUvElement = "LayerElementUV";

// Groups a list's numbers, and makes a value of each group.
template <class Number, class Make>
auto ReadTuples(const Tree& tree, const Record& record, size_t width, const Make& make) {
  const Buffer<Number> numbers = tree.List<Number>(record);
  return MakeBuffer(numbers.size() / width, [&](size_t i) { return make(&numbers[i * width]); });
}

// The last corner of each polygon is written as its complement.
void ReadPolygons(const Tree& tree, const Record& record, PolygonMesh& mesh) {
  const Buffer<int32_t> listed = tree.List<int32_t>(record);
  CheckLimit(listed.size(), kModelVertices);
  mesh.corners.resize(listed.size());
  size_t start = 0;
  ForEachIndex(listed.size(), [&](size_t i) {
    mesh.corners[i] = listed[i] < 0 ? ~listed[i] : listed[i];
    if (listed[i] < 0 || i + 1 == listed.size()) {
      mesh.sizes.push_back(i + 1 - std::exchange(start, i + 1));
    }
  });
}

// Collapses each polygon that has such a corner. False if there are none.
bool CollapseStrayPolygons(PolygonMesh& mesh) {
  const auto is_stray = [&](uint32_t point) { return point >= mesh.points.size(); };
  if (std::ranges::none_of(mesh.corners, is_stray)) return false;
  uint32_t* next = mesh.corners.data();
  ForEachIndex(mesh.sizes.size(), [&](size_t polygon) {
    const std::span corners(next, mesh.sizes[polygon]);
    if (std::ranges::any_of(corners, is_stray)) std::ranges::fill(corners, 0);
    next += corners.size();
  });
  return true;
}

void TurnIntoLines(PolygonMesh& mesh) {
  Buffer<uint32_t> ends;
  FaceNumberer numberer;
  size_t first = 0;
  ForEachIndex(mesh.sizes.size(), [&](size_t line) {
    numberer.AddFace(PrimitivesOfFace(mesh.sizes[line], Topology::kLines));
    for (size_t i = first + 1; i < first + mesh.sizes[line]; ++i) {
      ends.push_back(mesh.corners[i - 1]);
      ends.push_back(mesh.corners[i]);
    }
    first += mesh.sizes[line];
  });
  mesh = {.topology = Topology::kLines,
          .points = mesh.points,
          .corners = std::move(ends),
          .faces = numberer.Finish()};
}

const Record& UvElement(const Record& geometry, std::string_view name) {
  for (const Record& record : geometry) {
    if (!name.empty() && record.name == kUvElement && record["Name"].String() == name)
      return record;
  }
  return geometry[""];
}

// The values that a PolygonMesh points to.
struct CornerData {
  Buffer<Vec3f> normals;
  std::array<Buffer<Vec2f>, 2> uvs;
  Buffer<Color> colors;
};

// They are sRGB, by default also in Blender's files.
Buffer<Color> ReadColors(const Document& document, const Record& record) {
  // Decoding exactly is slow, and pictures keep eight bits.
  const std::array<float, 256>& decoded = LinearOfSrgb8();
  return ReadTuples<float>(document, record, 4, [&](const float* written) {
    const auto channel = [&](size_t i) {
      return decoded[std::lrint(ClampToUnit(written[i]) * 255)];
    };
    return Color{channel(0), channel(1), channel(2), 1};
  });
}

void ReadCornerValues(const Document& document, const Record& geometry,
                      std::string_view second_uv_set, CornerData& data, PolygonMesh& mesh) {
  const auto use = [&](const Record& element, std::string_view indices, const auto& values,
                       auto& attribute) {
    if (!values.empty()) attribute = {values, IdsOfCorners(document, element, indices, mesh)};
  };
  const auto read_uvs = [&](const Record& element, size_t set) {
    data.uvs[set] = ReadTuples<double>(document, element["UV"], 2, [](const double* uv) {
      return Vec2f{static_cast<float>(uv[0]), 1 - static_cast<float>(uv[1])};
    });
    use(element, "UVIndex", data.uvs[set], mesh.uvs[set]);
  };
  const std::array<std::function<void()>, 4> tasks = {
      [&] {
        const Record& element = geometry["LayerElementNormal"];
        data.normals = ReadTuples<double>(document, element["Normals"], 3, [](const double* n) {
          return Narrow({n[0], n[1], n[2]});
        });
        use(element, "NormalsIndex", data.normals, mesh.normals);
      },
      [&] { read_uvs(geometry[kUvElement], 0); },
      [&] { read_uvs(UvElement(geometry, second_uv_set), 1); },
      [&] {
        const Record& element = geometry["LayerElementColor"];
        data.colors = ReadColors(document, element["Colors"]);
        use(element, "ColorIndex", data.colors, mesh.colors);
      }};
  ParallelFor(tasks.size(), [&](size_t i) { tasks[i](); });
}

}  // namespace

std::vector<std::string_view> UvSetNames(const Object& geometry) {
  std::vector<std::string_view> names;
  for (const Record& record : *geometry.record) {
    if (record.name == kUvElement) names.push_back(record["Name"].String());
  }
  return names;
}

Geometry ReadGeometry(const Document& document, const Hierarchy& hierarchy, const Object& object,
                      std::string_view second_uv_set) {
  const Record& record = *object.record;
  const bool is_line = object.subkind == "Line";
  Geometry geometry;
  Recentred points;
  PolygonMesh mesh;
  ParallelFor(2, [&](size_t task) {
    if (task == 0) {
      return ReadPolygons(document, record[is_line ? "PointsIndex" : "PolygonVertexIndex"], mesh);
    }
    points = Recentre(ReadTuples<double>(document, record[is_line ? "Points" : "Vertices"], 3,
                                         [](const double* p) {
                                           return Vec3{p[0], p[1], p[2]};
                                         }));
  });
  mesh.points = points.positions;
  geometry.origin = points.origin;
  geometry.face_counts[is_line ? Topology::kLines : Topology::kTriangles] = mesh.sizes.size();
  if (CollapseStrayPolygons(mesh)) {
    geometry.warnings.Add(
        {"skipped_faces", fmt::format("Faces of the mesh {} name vertices that it lacks, and are "
                                      "left out.",
                                      Quote(object.name))});
  }
  if (mesh.points.empty() || mesh.corners.empty()) return geometry;

  CornerData data;
  if (is_line) {
    TurnIntoLines(mesh);
  } else {
    if (std::ranges::min(mesh.sizes) < 3) geometry.warnings.Add(ShortFacesWarning());
    ReadCornerValues(document, record, second_uv_set, data, mesh);
  }
  geometry.slots = is_line ? std::vector<SlotSource>(1) : ReadSlots(document, record, mesh);
  Deformers deformers =
      ReadDeformers(document, hierarchy, object, mesh.points.size(), geometry.warnings);
  // Each piece goes through every shape.
  for (const ShapeSequence& sequence : deformers.sequences) {
    size_t steps = sizeof sequence;
    for (const SparseShape& shape : sequence) steps += sizeof shape + shape.vertices.size();
    document.Spend(steps * geometry.slots.size());
  }
  mesh.sequences = deformers.sequences;
  mesh.weights = deformers.weights;
  mesh.dual_quaternion_shares = deformers.dual_quaternion_shares;
  geometry.pieces = MakePieces(std::move(mesh));
  geometry.joints = std::move(deformers.joints);
  geometry.controls = std::move(deformers.controls);
  return geometry;
}

}  // namespace rasterd::fbx
