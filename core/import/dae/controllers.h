#pragma once
#include <string_view>
#include <vector>

#include "core/import/dae/document.h"
#include "core/import/polygon_mesh.h"

namespace rasterd::dae {

// A <skin>, whose joints each instance finds for itself. Joint 0 of the weights is the bind shape,
// which stays where it is, and joint n + 1 has inverse_binds[n].
struct SkinBinding {
  Mat4 bind_shape;
  std::vector<Mat4> inverse_binds;
  std::vector<std::string_view> joint_words;  // one for each, unless a name has spaces
  bool words_are_ids = false;
};

SkinBinding ReadSkinBinding(const Document& document, Element skin);
// Never empty. There must be a point.
std::vector<PointWeight> ReadSkinWeights(const Document& document, Element skin, size_t points,
                                         size_t joints, Warnings& warnings);

struct Morph {
  std::vector<ShapeSequence> sequences;
  std::vector<double> weights;
  Element weight_source;  // which animations name
};

// `base` has the points of the morph's source.
Morph ReadMorph(const Document& document, Element morph, std::span<const Vec3> base,
                Warnings& warnings);

}  // namespace rasterd::dae
