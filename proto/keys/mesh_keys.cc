#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/recentre.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/vertices.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

// Leaves the elements for later, since an attribute's shape depends on the mesh's other keys.
struct ArrayType {
  Json (*element_schema)();

  static Value Read(const Value& value) {
    if (!value.IsList()) throw value.NotA("a list of lists, or a flat list");
    return value;
  }
  [[nodiscard]] Json Schema() const { return ListSchema(element_schema()); }
};

template <size_t kWidth>
Json NumberOrTuple() {
  return AnyOf({kAnyNumber.Schema(), ListSchema(kAnyNumber.Schema(), kWidth, kWidth)});
}

Json IndexOrTuple() {
  const Json index = WholeNumber(0, NumberType::kUnbounded).Schema();
  return AnyOf({index, ListSchema(index, 1, 3)});
}

Json ChannelOrColor() { return AnyOf({kFraction.Schema(), ColorType::Schema()}); }

enum class Mode { kTriangles, kLines, kPoints };

struct MeshArrays {
  std::optional<Value> positions;
  std::optional<Value> indices;
  std::optional<Value> normals;
  std::optional<Value> uvs;
  std::optional<Value> colors;
  Mode mode = Mode::kTriangles;
};

void DeclareMesh(Keys& keys, MeshArrays& mesh) {
  keys.AddRequired("positions", mesh.positions, ArrayType{NumberOrTuple<3>},
                   "It holds [x, y, z] for each vertex.");
  keys.Add("indices", mesh.indices, ArrayType{IndexOrTuple},
           "The vertices of each primitive, from 0. By default, the vertices in their order.");
  keys.Add("normals", mesh.normals, ArrayType{NumberOrTuple<3>},
           "One for each vertex. By default they are generated, with sharp creases kept.");
  keys.Add("uvs", mesh.uvs, ArrayType{NumberOrTuple<2>},
           "[u, v] for each vertex. (0, 0) is an image's top left.");
  keys.Add("colors", mesh.colors, ArrayType{ChannelOrColor},
           "One for each vertex. It multiplies the material's colour.");
  keys.Add("mode", mesh.mode, ChoiceType<Mode>{{"triangles", "lines", "points"}},
           "What the vertices make.");
}

Error WrongCount(const Value& array, std::string_view problem) {
  return {ErrorKind::kInvalid, "wrong_count", fmt::format("{} {}", array.Pointer(), problem),
          array.Pointer()};
}

bool IsFlat(const Value& array) { return array.Size() > 0 && array[0].AsNumber(); }

// Calls `take` with each number of an array of tuples, nested or flat.
template <class Take>
void ForEachNumber(const Value& array, size_t width, const Take& take) {
  if (IsFlat(array)) {
    if (array.Size() % width != 0) {
      throw WrongCount(
          array, fmt::format("has {} numbers, which is no multiple of {}.", array.Size(), width));
    }
    ForEachIndex(array.Size(), [&](size_t i) { take(array[i]); });
    return;
  }
  ForEachIndex(array.Size(), [&](size_t i) {
    const Value tuple = array[i];
    if (tuple.Size() != width) throw tuple.NotA(fmt::format("a list of {} numbers", width));
    for (size_t k = 0; k < width; ++k) take(tuple[k]);
  });
}

std::vector<double> ReadTuples(const Value& array, size_t width, const NumberType& type = {}) {
  std::vector<double> numbers;
  numbers.reserve(array.Size() * (IsFlat(array) ? 1 : width));
  ForEachNumber(array, width, [&](const Value& number) { numbers.push_back(type.Read(number)); });
  return numbers;
}

void CheckOneForEachVertex(const Value& array, size_t count, const Mesh& mesh) {
  if (count == mesh.positions.size()) return;
  throw WrongCount(array, fmt::format("has {} entries, and needs one for each of the {} vertices.",
                                      count, mesh.positions.size()));
}

Vec3 VectorAt(const std::vector<double>& numbers, size_t i) {
  return {numbers[i], numbers[i + 1], numbers[i + 2]};
}

// Returns the origin. Only a mesh far from the world's is moved, so others keep their exact values.
Vec3 ReadPositions(const Value& array, Mesh& mesh) {
  const std::vector<double> numbers = ReadTuples(array, 3);
  Recentred placed =
      Recentre(MakeBuffer(numbers.size() / 3, [&](size_t i) { return VectorAt(numbers, 3 * i); }));
  mesh.positions = std::move(placed.positions);
  return placed.origin;
}

void ReadIndices(const Value& array, Mesh& mesh) {
  const size_t vertices = mesh.positions.size();
  ForEachNumber(array, static_cast<size_t>(mesh.topology), [&](const Value& value) {
    const double index = WholeNumber(0, NumberType::kUnbounded).Read(value);
    if (index >= static_cast<double>(vertices)) {
      throw Error(ErrorKind::kInvalid, "index_out_of_range",
                  fmt::format("{} is {}, which is past the last vertex: the mesh has {} vertices, "
                              "and indices count from 0.",
                              value.Pointer(), index, vertices),
                  value.Pointer());
    }
    mesh.indices.push_back(static_cast<uint32_t>(index));
  });
}

void IndexInOrder(const Value& positions, Mesh& mesh) {
  const auto corners = static_cast<size_t>(mesh.topology);
  if (mesh.positions.size() % corners != 0) {
    throw WrongCount(positions, fmt::format("has {} vertices. Give a multiple of {}, or indices.",
                                            mesh.positions.size(), corners));
  }
  mesh.indices = IndicesInOrder(mesh.positions.size());
}

void ReadNormals(const Value& array, Mesh& mesh) {
  const std::vector<double> numbers = ReadTuples(array, 3);
  CheckOneForEachVertex(array, numbers.size() / 3, mesh);
  StopCheck check;
  for (size_t i = 0; i < numbers.size(); i += 3) {
    check.Step();
    mesh.normals.push_back(Narrow(Normalize(VectorAt(numbers, i))));
  }
}

void ReadUvs(const Value& array, Mesh& mesh) {
  const std::vector<double> numbers = ReadTuples(array, 2);
  CheckOneForEachVertex(array, numbers.size() / 2, mesh);
  for (size_t i = 0; i < numbers.size(); i += 2) {
    mesh.uvs[0].push_back({static_cast<float>(numbers[i]), static_cast<float>(numbers[i + 1])});
  }
}

void ReadColors(const Value& array, Mesh& mesh) {
  if (IsFlat(array)) {
    const size_t width = array.Size() == 4 * mesh.positions.size() ? 4 : 3;
    const std::vector<double> c = ReadTuples(array, width, kFraction);
    StopCheck check;
    for (size_t i = 0; i < c.size(); i += width) {
      check.Step();
      mesh.colors.push_back(ColorFromSrgb(c[i], c[i + 1], c[i + 2], width == 4 ? c[i + 3] : 1));
    }
  } else {
    ForEachIndex(array.Size(), [&](size_t i) { mesh.colors.push_back(ColorType::Read(array[i])); });
  }
  CheckOneForEachVertex(array, mesh.colors.size(), mesh);
}

}  // namespace

InlineMesh MeshType::Read(const Value& value) {
  const MeshArrays arrays = RecordType<MeshArrays>{DeclareMesh}.Read(value);
  Mesh mesh;
  mesh.topology = arrays.mode == Mode::kTriangles ? Topology::kTriangles
                  : arrays.mode == Mode::kLines   ? Topology::kLines
                                                  : Topology::kPoints;
  const Vec3 origin = ReadPositions(*arrays.positions, mesh);
  arrays.indices ? ReadIndices(*arrays.indices, mesh) : IndexInOrder(*arrays.positions, mesh);
  if (arrays.indices && mesh.topology == Topology::kPoints) mesh.faces = ListedFaces(mesh.indices);
  if (arrays.normals) ReadNormals(*arrays.normals, mesh);
  if (arrays.uvs) ReadUvs(*arrays.uvs, mesh);
  if (arrays.colors) ReadColors(*arrays.colors, mesh);
  const bool translucent = std::ranges::any_of(mesh.colors, [](Color c) { return c.a < 1; });
  return {FinishMesh(std::move(mesh)), origin, translucent};
}

Json MeshType::Schema() { return RecordType<MeshArrays>{DeclareMesh}.Schema(); }

}  // namespace rasterd
