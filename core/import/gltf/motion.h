#pragma once
#include <span>

#include "core/import/gltf/document.h"
#include "core/math/decompose.h"
#include "core/scene/model.h"

// `places` has, for each of the document's nodes, its position among the model's.
namespace rasterd::gltf {

// The steps that the channels of ReadAnimations move.
NodePlacement PlacementOf(const Decomposed& parts);

Skin ReadSkin(Document& document, const Field& skin, std::span<const int32_t> places);

// How many joints a skin must have for this mesh.
size_t JointsUsed(const Deformation& deformation);

// Channels that cannot be played are left out with a warning.
std::vector<Animation> ReadAnimations(Document& document, std::span<const int32_t> places);

// From an EXT_mesh_gpu_instancing object.
std::vector<Mat4> ReadInstances(Document& document, const Field& instancing);

// From 16 numbers, column by column. The last row is taken to be that of an affine matrix.
template <class Numbers>
Mat4 AffineFromColumns(const Numbers& numbers) {
  Mat4 matrix;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 4; ++column) matrix[row][column] = numbers[4 * column + row];
  }
  return matrix;
}

}  // namespace rasterd::gltf
