#include "core/import/ply/vertices.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/colors.h"
#include "core/import/limits.h"
#include "core/import/recentre.h"

namespace rasterd {
namespace {

constexpr size_t kAbsent = PlyElement::kAbsent;

bool AreAllPresent(std::span<const size_t> properties) {
  return std::ranges::count(properties, kAbsent) == 0;
}

// Colours of these types fill their range; QuantizeColors finds the range of the others.
double ScaleOf(PlyType type) {
  return type == PlyType::kUint8 ? 1.0 / 255 : type == PlyType::kUint16 ? 1.0 / 257 : 1;
}

[[gnu::always_inline]] inline Vec3 VectorAt(std::span<const PlyColumn> columns,
                                            const std::array<size_t, 3>& properties,
                                            size_t record) {
  return {columns[properties[0]].values[record], columns[properties[1]].values[record],
          properties[2] == kAbsent ? 0 : columns[properties[2]].values[record]};
}

}  // namespace

PlyColor::PlyColor(const PlyElement& element)
    : properties_{element.Scalar({"red", "r", "diffuse_red"}),
                  element.Scalar({"green", "g", "diffuse_green"}),
                  element.Scalar({"blue", "b", "diffuse_blue"})} {
  harmonic_ = !AreAllPresent(properties_);
  if (harmonic_) {
    properties_ = {element.Scalar({"f_dc_0"}), element.Scalar({"f_dc_1"}),
                   element.Scalar({"f_dc_2"})};
  }
  present_ = AreAllPresent(properties_);
  for (size_t channel = 0; present_ && channel < 3; ++channel) {
    scales_[channel] = ScaleOf(element.properties[properties_[channel]].type);
  }
}

Vec3f PlyColor::At(std::span<const PlyColumn> columns, size_t record) const {
  const auto channel = [&](size_t index) {
    const double value = columns[properties_[index]].values[record];
    constexpr double kFirstHarmonic = 0.28209479177387814;  // 1 / sqrt(4 pi)
    return static_cast<float>(harmonic_ ? std::min(0.5 + kFirstHarmonic * value, 1.0)
                                        : value * scales_[index]);
  };
  return {channel(0), channel(1), channel(2)};
}

PlyVertices ReadPlyVertices(PlyBody& body, const PlyElement& element) {
  const std::array xyz = {element.Scalar({"x"}), element.Scalar({"y"}), element.Scalar({"z"})};
  const std::array normal = {element.Scalar({"nx", "normal_x"}), element.Scalar({"ny", "normal_y"}),
                             element.Scalar({"nz", "normal_z"})};
  const std::array uv = {element.Scalar({"s", "u", "texture_u", "texture_s"}),
                         element.Scalar({"t", "v", "texture_v", "texture_t"}), kAbsent};
  const size_t opacity =
      element.Scalar({"f_dc_0"}) == kAbsent ? kAbsent : element.Scalar({"opacity"});
  const PlyColor color(element);
  if (!AreAllPresent(std::span(xyz).first(2))) {
    throw BadModel("The vertices have no x and y properties. Export a plain, uncompressed PLY.");
  }
  const std::vector<PlyBlock> blocks = body.Cut(element);
  CheckLimit(element.count, kModelVertices);

  PlyVertices vertices;
  Mesh& mesh = vertices.mesh;
  // Only what is more precise than a float has to be recentred in doubles.
  const bool are_floats = !body.IsText() && std::ranges::all_of(xyz, [&](size_t property) {
    return property == kAbsent || element.properties[property].type == PlyType::kFloat;
  });
  Buffer<Vec3> precise(are_floats ? 0 : element.count);
  if (are_floats) mesh.positions.resize(element.count);
  Buffer<Vec3f> colors(color.IsPresent() ? element.count : 0);
  if (AreAllPresent(normal)) mesh.normals.resize(element.count);
  if (AreAllPresent(std::span(uv).first(2))) mesh.uvs[0].resize(element.count);
  if (opacity != kAbsent) vertices.faint.resize(element.count);
  std::vector<size_t> wanted = {xyz[0],    xyz[1], xyz[2], normal[0], normal[1],
                                normal[2], uv[0],  uv[1],  opacity};
  wanted.insert(wanted.end(), color.Properties().begin(), color.Properties().end());

  body.Decode(element, blocks, wanted, [&](size_t index, std::span<const PlyColumn> columns) {
    const PlyBlock& block = blocks[index];
    const auto fill = [&](auto& buffer, const auto& value_at) {
      if (buffer.empty()) return;
      for (size_t i = 0; i < block.count; ++i) buffer[block.first + i] = value_at(i);
    };
    fill(precise, [&](size_t i) { return VectorAt(columns, xyz, i); });
    fill(mesh.positions, [&](size_t i) { return Narrow(VectorAt(columns, xyz, i)); });
    fill(mesh.normals, [&](size_t i) { return Narrow(VectorAt(columns, normal, i)); });
    fill(mesh.uvs[0], [&](size_t i) {
      const Vec3 value = VectorAt(columns, uv, i);
      return Vec2f{static_cast<float>(value.x), static_cast<float>(1 - value.y)};
    });
    fill(colors, [&](size_t i) { return color.At(columns, i); });
    constexpr double kLogitOfATenth = -2.2;
    fill(vertices.faint, [&](size_t i) { return columns[opacity].values[i] < kLogitOfATenth; });
  });
  Recentred placed = are_floats ? Recentre(std::move(mesh.positions)) : Recentre(precise);
  mesh.positions = std::move(placed.positions);
  vertices.origin = placed.origin;
  mesh.colors = LinearColors(QuantizeColors(colors));
  return vertices;
}

}  // namespace rasterd
