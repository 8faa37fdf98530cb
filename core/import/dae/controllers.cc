#include "core/import/dae/controllers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/dae/geometry.h"
#include "core/import/dae/numbers.h"
#include "core/import/dae/sources.h"
#include "core/import/limits.h"

namespace rasterd::dae {

SkinBinding ReadSkinBinding(const Document& document, Element skin) {
  SkinBinding binding;
  const Buffer<double> shape = ReadNumbers(document, Child(skin, "bind_shape_matrix"));
  if (shape.size() >= 16) binding.bind_shape = MatrixOf(shape.data());

  const Element joints = Child(skin, "joints");
  const Element names = ArrayOf(document, SourceOf(document, joints, "JOINT"));
  binding.joint_words = ReadWords(document, names);
  binding.words_are_ids = KindOf(names) == "IDREF_array";
  const Buffer<double> numbers =
      Table(document, SourceOf(document, joints, "INV_BIND_MATRIX"), 16).Flat();
  const size_t count = std::min(numbers.size() / 16, binding.joint_words.size());
  CheckLimit(count + 1, kSkinJoints);
  for (size_t i = 0; i < count; ++i) binding.inverse_binds.push_back(MatrixOf(&numbers[16 * i]));
  return binding;
}

std::vector<PointWeight> ReadSkinWeights(const Document& document, Element skin, size_t points,
                                         size_t joints, Warnings& warnings) {
  const Element element = Child(skin, "vertex_weights");
  const Table values(document, SourceOf(document, element, "WEIGHT"), 1);
  const Buffer<uint32_t> counts = ReadIndices(document, Child(element, "vcount"));
  const Buffer<uint32_t> indices = ReadIndices(document, Child(element, "v"));
  const size_t stride = IndexStride(document, element);
  const size_t joint_offset = OffsetOf(document, InputOf(element, "JOINT"));
  const size_t weight_offset = OffsetOf(document, InputOf(element, "WEIGHT"));

  std::vector<PointWeight> weights = {{0, 0, 0}};  // without any, the bind shape would not apply
  weights.reserve(1 + indices.size() / stride);
  bool sound = true;
  size_t at = 0;
  StopCheck check;
  for (uint32_t point = 0; point < std::min(points, counts.size()); ++point) {
    check.Step();
    const size_t count = std::min<size_t>(counts[point], (indices.size() - at) / stride);
    sound &= count == counts[point];
    for (size_t i = 0; i < count; ++i, at += stride) {
      check.Step();
      const uint32_t joint = indices[at + joint_offset] + 1;  // -1 is the bind shape
      const uint32_t row = indices[at + weight_offset];
      if (joint <= joints && row < values.Rows()) {
        weights.push_back({point, joint, static_cast<float>(values.At(row, 0))});
      } else {
        sound = false;
      }
    }
  }
  if (!sound) {
    warnings.Add({"bad_skin", fmt::format("{} uses joints or weights that it does not have. They "
                                          "are left out.",
                                          Describe(skin))});
  }
  return weights;
}

Morph ReadMorph(const Document& document, Element morph, std::span<const Vec3> base,
                Warnings& warnings) {
  const Element targets = Child(morph, "targets");
  Morph made = {.weight_source = SourceOf(document, targets, "MORPH_WEIGHT")};
  const Table weights(document, made.weight_source, 1);
  const bool relative = Attribute(morph, "method") == "RELATIVE";
  const Element ids = ArrayOf(document, SourceOf(document, targets, "MORPH_TARGET"));
  for (const std::string_view id : ReadWords(document, ids)) {
    const double weight =
        made.weights.size() < weights.Rows() ? weights.At(made.weights.size(), 0) : 0;
    made.weights.push_back(std::isfinite(weight) ? weight : 0);
    SparseShape& shape = made.sequences.emplace_back().emplace_back();
    const Table positions(document, PositionsOf(document, document.Find("geometry", id)), 3);
    if (positions.Rows() != base.size()) {
      warnings.Add(
          {"bad_morph", fmt::format("The target {} of {} is left out: it has {} positions, not {}.",
                                    Quote(id), Describe(morph), positions.Rows(), base.size())});
      continue;
    }
    ForEachIndex(base.size(), [&](size_t i) {
      const Vec3 offset = relative ? positions.VectorAt(i) : positions.VectorAt(i) - base[i];
      if (offset == Vec3{0, 0, 0}) return;
      shape.vertices.push_back(i);
      shape.offsets.push_back(Narrow(offset));
    });
  }
  return made;
}

}  // namespace rasterd::dae
