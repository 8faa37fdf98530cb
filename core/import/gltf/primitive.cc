#include "core/import/gltf/primitive.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/gltf/draco.h"
#include "core/import/gltf/face_count.h"
#include "core/import/gltf/face_places.h"
#include "core/import/limits.h"
#include "core/mesh/point_cloud.h"
#include "core/mesh/vertices.h"

namespace rasterd::gltf {
namespace {

constexpr Remedy kPrimitiveLeftOut = {"skipped_primitive", "its primitive is left out"};

constexpr std::array kMorphed = {"POSITION", "NORMAL", "TANGENT"};
constexpr std::array kOtherAttributes = {"NORMAL",    "TANGENT",  "TEXCOORD_0", "TEXCOORD_1",
                                         "COLOR_0",   "JOINTS_0", "WEIGHTS_0",  "JOINTS_1",
                                         "WEIGHTS_1", "JOINTS_2", "WEIGHTS_2"};

// Writes strips, loops and fans as lists.
Buffer<uint32_t> AsList(size_t mode, Buffer<uint32_t> in) {
  const auto corners = static_cast<size_t>(TopologyOf(mode));
  if (mode == kPoints || mode == kLines || mode == kTriangles || in.size() < corners) {
    in.resize(in.size() / corners * corners);
    return in;
  }
  if (mode == kLineLoop) in.push_back(in.front());
  Buffer<uint32_t> list((in.size() - corners + 1) * corners);
  ForEachIndex(list.size() / corners, [&](size_t i) {
    uint32_t* out = &list[i * corners];
    std::copy_n(&in[i], corners, out);
    if (mode == kStrip && i % 2 == 1) std::swap(out[1], out[2]);
    if (mode == kFan) out[0] = in[0];
  });
  return list;
}

// Several at a time, which the compiler keeps in vector registers.
uint32_t Largest(std::span<const uint32_t> indices) {
  std::array<uint32_t, 8> lanes{};
  for (; indices.size() >= lanes.size(); indices = indices.subspan(lanes.size())) {
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = std::max(lanes[i], indices[i]);
  }
  for (const uint32_t index : indices) lanes[0] = std::max(lanes[0], index);
  return std::ranges::max(lanes);
}

// Renumbers the indices from 0, and returns the vertices that they used, or none if that is all.
// Primitives may share one large vertex buffer, so the time follows the indices and not `vertices`.
Buffer<uint32_t> PickUsed(Buffer<uint32_t>& indices, size_t vertices) {
  constexpr size_t kSparse = 16;
  Buffer<uint32_t> picks;
  if (vertices > indices.size() * kSparse) {
    picks = indices;
    StopCheck check;
    std::ranges::sort(picks, [&](uint32_t a, uint32_t b) {
      check.Step();
      return a < b;
    });
    picks.erase(std::unique(picks.begin(), picks.end()), picks.end());
    ForEachIndex(indices.size(), [&](size_t i) {
      indices[i] = std::ranges::lower_bound(picks, indices[i]) - picks.begin();
    });
    return picks;
  }
  Buffer<uint32_t> places(vertices, 0);
  ForEachStretch(indices.size(), [&](size_t begin, size_t end) {
#pragma GCC unroll 4
    for (size_t i = begin; i < end; ++i) places[indices[i]] = 1;
  });
  if (std::ranges::find(places, 0) == places.end()) return picks;
  ForEachIndex(vertices, [&](size_t vertex) {
    if (std::exchange(places[vertex], picks.size()) != 0) picks.push_back(vertex);
  });
  ForEachIndex(indices.size(), [&](size_t i) { indices[i] = places[indices[i]]; });
  return picks;
}

// Makes normals unit length; a useless one takes that of a face. A mesh with no others is flat.
// Unlike MendNormals it adds and moves no vertex, since skins and morph targets count them.
void NormalizeInPlace(Mesh& mesh) {
  const auto unit = [](Vec3 v) { return IsFinite(v) ? Narrow(Normalize(v)) : Vec3f{}; };
  size_t useless = 0;
  StopCheck check;
  for (Vec3f& normal : mesh.normals) {
    check.Step();
    if (const float squared = Dot(normal, normal); squared > 0.5F && squared < 2) {
      normal = normal * (1 / std::sqrt(squared));
      continue;
    }
    normal = unit(Widen(normal));
    useless += normal == Vec3f{} ? 1 : 0;
  }
  if (useless == 0) return;
  if (useless == mesh.normals.size() || mesh.topology != Topology::kTriangles) {
    mesh.normals.clear();
    return;
  }
  ForEachIndex(mesh.indices.size(), [&](size_t i) {
    Vec3f& normal = mesh.normals[mesh.indices[i]];
    const auto corner = [&](size_t k) {
      return Widen(mesh.positions[mesh.indices[i - i % 3 + k]]);
    };
    if (normal == Vec3f{}) normal = unit(Cross(corner(1) - corner(0), corner(2) - corner(0)));
  });
  std::ranges::replace(mesh.normals, Vec3f{}, Vec3f{0, 0, 1});
}

Buffer<Influences> ReadInfluences(const Accessor& joints, const Accessor& weights,
                                  std::span<const uint32_t> picks) {
  using Four = std::array<float, 4>;
  const Buffer<Four> numbers = joints.Read<Four>(picks);
  const Buffer<Four> shares = weights.Read<Four>(picks);
  Buffer<Influences> influences(numbers.size());
  ForEachIndex(numbers.size(), [&](size_t i) {
    for (size_t k = 0; k < 4; ++k) {
      const bool valid = numbers[i][k] >= 0 && numbers[i][k] <= UINT16_MAX && k < weights.width;
      influences[i].joints[k] = valid ? static_cast<uint16_t>(numbers[i][k]) : 0;
      influences[i].weights[k] = valid ? shares[i][k] : 0;
    }
  });
  return influences;
}

}  // namespace

Primitive::Primitive(Document& document, const Field& primitive, const FaceCounts& earlier)
    : json_(primitive),
      draco_(primitive.Extension("KHR_draco_mesh_compression")),
      earlier_(earlier) {
  mode_ = primitive["mode"] ? primitive["mode"].OptionalIndex(kModeCount, kPrimitiveLeftOut)
                            : size_t{kTriangles};
  // Writers in C++ give -1 for an index that is not there.
  indexed_ = primitive["indices"] && primitive["indices"].Number(0) != -1;
  if (primitive["indices"] && !indexed_) primitive["indices"].Warn("is -1", kIgnored);
  FindAttribute(document, "POSITION");
  for (const char* name : kOtherAttributes) {
    if (const Field index = primitive["attributes"][name]) {
      index.Attempt(kLeftOut, [&] { FindAttribute(document, name); });
    }
  }
  if (const Field joints = primitive["attributes"]["JOINTS_3"]) {
    joints.Warn("is past the twelve joints that a vertex may have", kLeftOut);
  }
  if (Accessor& colors = attributes_["COLOR_0"];
      colors.component != Component::kFloat && !std::exchange(colors.normalized, true)) {
    primitive["attributes"]["COLOR_0"].Warn("holds integers that are not marked as normalized",
                                            {"bad_value", "they are taken to be"});
  }
  size_t floats = 0;
  for (const auto& [name, accessor] : attributes_) floats += accessor.width;
  for (const Field& target : primitive["targets"].Items()) {
    targets_.emplace_back();
    for (const char* name : kMorphed) {
      Accessor& offsets = targets_.back()[name];
      target[name].Attempt(kLeftOut, [&] { offsets = document.Access(target[name]); });
      floats += offsets.width;
    }
  }
  const size_t vertices = attributes_["POSITION"].count;
  CheckLimit(vertices, kModelVertices);
  if (draco_) {
    draco_bytes_ = document.View(draco_["bufferView"]);
    const DracoCounts counts = MeasureDraco(draco_, draco_bytes_.view);
    constexpr uint64_t kBytesPerFace = 48;  // in the decoder's tables and in ours
    document.Spend(counts.points * floats * sizeof(float) + counts.faces * kBytesPerFace);
    return;
  }
  if (indexed_) indices_ = document.Access(primitive["indices"]);
  face_places_ = document.Access(primitive.Extension(kFacePlacesExtension)["accessor"]);
  const size_t indices = indices_.count > 0 ? indices_.count : vertices;
  document.Spend(std::min(indices, vertices) * floats * sizeof(float) + indices * sizeof(uint32_t));
}

void Primitive::FindAttribute(Document& document, const char* name) {
  const Field index = json_["attributes"][name];
  const Field id = draco_["attributes"][name];
  const Accessor accessor =
      id ? LayoutOf(document.Root()["accessors"].At(index)) : document.Access(index);
  attributes_[name] = accessor;
  if (id) draco_ids_.emplace(name, id);
}

Buffer<uint32_t> Primitive::Decompress(Attributes& attributes) {
  const DracoGeometry geometry(draco_, draco_bytes_.view);
  for (const auto& [name, id] : draco_ids_) {
    try {
      attributes[name] = geometry.Attribute(id, attributes[name]);
    } catch (const Defect& defect) {
      if (name == "POSITION") throw;
      attributes.erase(name);
      undecoded_.emplace_back(id, defect);
    }
  }
  return geometry.Indices();
}

Primitive::Attributes Primitive::Trim(Attributes attributes, size_t vertices, size_t used) {
  for (auto& [name, accessor] : attributes) {
    if (accessor.count > 0 && accessor.count < used) too_short_.insert(name);
    accessor.count = accessor.count < used ? 0 : std::min(accessor.count, vertices);
  }
  return attributes;
}

void Primitive::WarnOfLosses() const {
  for (const auto& [id, defect] : undecoded_) id.Warn(defect, kLeftOut);
  if (!too_short_.empty()) {
    json_.Warn(fmt::format("has fewer values of {} than vertices", fmt::join(too_short_, " and ")),
               {kLeftOut.code, "those are left out"});
  }
  if (has_spare_indices_) {
    json_.Warn("ends within a triangle or line", {"skipped_faces", "that one is left out"});
  }
}

SharedFaceNumbers Primitive::NumberFaces(const Mesh& mesh) const {
  if (face_places_.count == mesh.PrimitiveCount()) return ListedFaces(face_places_.ReadIndices());
  const bool picks_points = mesh.topology == Topology::kPoints && indexed_;
  return FacesAfter(earlier_[mesh.topology], picks_points ? ListedFaces(mesh.indices) : nullptr);
}

Part Primitive::Build() {
  if (!mode_) return {FinishMesh({})};
  Attributes attributes = attributes_;
  Buffer<uint32_t> indices = draco_ ? Decompress(attributes) : indices_.ReadIndices();
  const size_t vertices = attributes["POSITION"].count;
  const size_t mode = draco_ && *mode_ == kStrip ? size_t{kTriangles} : *mode_;
  if (indices.empty() && !indexed_) indices = IndicesInOrder(vertices);
  const size_t listed = indices.size();
  Mesh mesh{.topology = TopologyOf(mode), .indices = AsList(mode, std::move(indices))};
  if (mesh.indices.empty() || vertices == 0) return {FinishMesh({})};
  has_spare_indices_ = mesh.indices.size() < listed;
  const uint32_t last = Largest(mesh.indices);
  if (last >= vertices) {
    json_.Fail(fmt::format("has the index {}, but only {} vertices", last, vertices));
  }
  mesh.faces = NumberFaces(mesh);
  const Buffer<uint32_t> picks = PickUsed(mesh.indices, vertices);

  attributes = Trim(attributes, vertices, size_t{last} + 1);
  mesh.positions = attributes["POSITION"].Read<Vec3f>(picks);
  mesh.normals = attributes["NORMAL"].Read<Vec3f>(picks);
  if (mode != kPoints) NormalizeInPlace(mesh);
  if (!mesh.normals.empty()) mesh.tangents = attributes["TANGENT"].Read<Vec4f>(picks);
  mesh.uvs = {attributes["TEXCOORD_0"].Read<Vec2f>(picks),
              attributes["TEXCOORD_1"].Read<Vec2f>(picks)};
  mesh.colors = attributes["COLOR_0"].Read<Color>(picks);
  if (mode == kPoints) CompletePointCloud(mesh);

  Deformation deformation;
  for (const Attributes& whole : targets_) {
    ThrowIfStopped();
    Attributes target = Trim(whole, vertices, size_t{last} + 1);
    deformation.targets.push_back({target["POSITION"].Read<Vec3f>(picks),
                                   target["NORMAL"].Read<Vec3f>(picks),
                                   target["TANGENT"].Read<Vec3f>(picks)});
  }
  for (int set = 0;; ++set) {
    const Accessor& joints = attributes[fmt::format("JOINTS_{}", set)];
    const Accessor& weights = attributes[fmt::format("WEIGHTS_{}", set)];
    if (joints.count == 0 || weights.count == 0) break;
    deformation.influences.push_back(ReadInfluences(joints, weights, picks));
  }
  Part part{FinishMesh(std::move(mesh))};
  if (!deformation.targets.empty() || !deformation.influences.empty()) {
    part.deformation = std::make_shared<const Deformation>(std::move(deformation));
  }
  return part;
}

}  // namespace rasterd::gltf
