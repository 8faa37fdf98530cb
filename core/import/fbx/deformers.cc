#include "core/import/fbx/deformers.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/limits.h"
#include "core/import/material_sketch.h"

namespace rasterd::fbx {
namespace {

constexpr double kFullWeight = 100;

std::optional<Mat4> ReadMatrix(const Document& document, const Record& record) {
  const Buffer<double> columns = document.List<double>(record);
  if (columns.size() < 16) return std::nullopt;
  Mat4 matrix;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 4; ++column) matrix[row][column] = columns[4 * column + row];
  }
  return matrix;
}

// Calls visit(point, i) for each i below `count` whose entry of the record's "Indexes" is a point.
template <class Visit>
void ForEachListedPoint(const Document& document, const Record& record, size_t count, size_t points,
                        const Visit& visit) {
  const Buffer<int32_t> listed = document.List<int32_t>(record["Indexes"]);
  ForEachIndex(std::min(count, listed.size()), [&](size_t i) {
    if (const auto point = static_cast<uint32_t>(listed[i]); point < points) visit(point, i);
  });
}

Buffer<float> ReadDualQuaternionShares(const Document& document, const Record& skin,
                                       size_t points) {
  const std::string_view type = skin["SkinningType"].String();
  if (type != "DualQuaternion" && type != "Blend") return {};
  Buffer<float> shares(points);
  std::ranges::fill(shares, type == "Blend" ? 0 : 1);
  if (type != "Blend") return shares;
  const Buffer<double> listed = document.List<double>(skin["BlendWeights"]);
  ForEachListedPoint(document, skin, listed.size(), points,
                     [&](uint32_t point, size_t i) { shares[point] = ClampToUnit(listed[i]); });
  return shares;
}

void ReadSkin(const Document& document, const Hierarchy& hierarchy, const Object& skin,
              size_t points, Deformers& deformers) {
  std::vector<bool> weighted(points);
  for (const Object* cluster : skin.Sources("Deformer", "Cluster")) {
    const Record& record = *cluster->record;
    const Object* bone = cluster->Source("Model");
    if (bone == nullptr) continue;
    const Buffer<float> weights = document.List<float>(record["Weights"]);
    const auto joint = static_cast<uint32_t>(deformers.joints.size());
    const size_t earlier = deformers.weights.size();
    ForEachListedPoint(document, record, weights.size(), points, [&](uint32_t point, size_t i) {
      if (!(weights[i] > 0)) return;
      deformers.weights.push_back({point, joint, weights[i]});
      weighted[point] = true;
    });
    if (deformers.weights.size() == earlier) continue;
    CheckLimit(joint + 2, kSkinJoints);
    // In the file, unlike in the FBX SDK, "Transform" leads from the mesh to the bone.
    std::optional<Mat4> to_bone = ReadMatrix(document, record["Transform"]);
    if (!to_bone) to_bone = Inverse(ReadMatrix(document, record["TransformLink"]).value_or(Mat4{}));
    deformers.joints.push_back(
        {hierarchy.nodes[document.IndexOf(*bone)], to_bone.value_or(Mat4{})});
  }
  if (deformers.joints.empty()) return;
  ForEachIndex(points, [&](size_t point) {
    if (weighted[point]) return;
    deformers.weights.push_back(
        {static_cast<uint32_t>(point), static_cast<uint32_t>(deformers.joints.size()), 1});
  });
  deformers.dual_quaternion_shares = ReadDualQuaternionShares(document, *skin.record, points);
}

// `percents` is empty, or scales each offset.
SparseShape ReadShape(const Document& document, const Record& record, size_t points,
                      std::span<const double> percents = {}) {
  const Buffer<double> offsets = document.List<double>(record["Vertices"]);
  SparseShape shape = {kFullWeight};
  ForEachListedPoint(document, record, offsets.size() / 3, points, [&](uint32_t point, size_t i) {
    const double scale = i < percents.size() ? percents[i] / kFullWeight : 1;
    shape.vertices.push_back(point);
    shape.offsets.push_back(
        Narrow(Vec3{offsets[3 * i], offsets[3 * i + 1], offsets[3 * i + 2]} * scale));
  });
  return shape;
}

ShapeSequence ReadSequence(const Document& document, const Object& channel, size_t points) {
  const Buffer<double> full_weights = document.List<double>((*channel.record)["FullWeights"]);
  const std::vector<const Object*> shapes = channel.Sources("Geometry", "Shape");
  ShapeSequence sequence;
  for (const Object* shape : shapes) {
    document.Spend(sizeof(SparseShape));
    // Blender lists its vertex group's weights in their place.
    if (document.IsFromBlender()) {
      sequence.push_back(ReadShape(document, *shape->record, points, full_weights));
      continue;
    }
    const size_t i = sequence.size();
    sequence.push_back(ReadShape(document, *shape->record, points));
    if (i < full_weights.size() && std::isfinite(full_weights[i]) && full_weights[i] != 0) {
      sequence.back().full_weight = full_weights[i];
    }
  }
  std::ranges::stable_sort(sequence, {}, &SparseShape::full_weight);
  return sequence;
}

void ReadShapes(const Document& document, const Object& geometry, size_t points,
                Deformers& deformers) {
  for (const Object* deformer : geometry.Sources("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->Sources("Deformer", "BlendShapeChannel")) {
      constexpr std::string_view kWeight = "DeformPercent";
      document.Spend(sizeof(ShapeControl));
      const Properties properties(*channel->record, nullptr);
      const double rest = properties.Number(kWeight, (*channel->record)[kWeight].Number(0));
      deformers.sequences.push_back(ReadSequence(document, *channel, points));
      deformers.controls.push_back({channel, kWeight, rest});
    }
  }
  // In version 6, a shape lies in its mesh, and is weighted by the property of its name.
  if (!(*geometry.record)["Shape"]) return;
  const Properties properties = geometry.ReadProperties();
  for (const Record& shape : *geometry.record) {
    if (shape.name != "Shape") continue;
    ThrowIfStopped();
    deformers.sequences.push_back({ReadShape(document, shape, points)});
    deformers.controls.push_back({&geometry, shape.String(), properties.Number(shape.String(), 0)});
  }
}

}  // namespace

Deformers ReadDeformers(const Document& document, const Hierarchy& hierarchy,
                        const Object& geometry, size_t points, Warnings& warnings) {
  Deformers deformers;
  const std::vector<const Object*> skins = geometry.Sources("Deformer", "Skin");
  if (!skins.empty()) ReadSkin(document, hierarchy, *skins.front(), points, deformers);
  ReadShapes(document, geometry, points, deformers);
  const char* skipped = skins.size() > 1 ? "further skins" : nullptr;
  if (geometry.Source("Deformer", "VertexCacheDeformer") != nullptr) skipped = "a vertex cache";
  if (skipped != nullptr) {
    warnings.Add({"skipped_animation",
                  fmt::format("The mesh {} is drawn without {}.", Quote(geometry.name), skipped)});
  }
  return deformers;
}

}  // namespace rasterd::fbx
