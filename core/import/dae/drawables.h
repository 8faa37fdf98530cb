#pragma once
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/import/dae/controllers.h"
#include "core/import/dae/geometry.h"

namespace rasterd::dae {

// A <geometry>, with the <morph> and then the <skin> that act on it, if any.
struct Recipe {
  Element geometry;
  Element morph;
  Element skin;

  bool operator<(const Recipe& other) const {
    return std::tie(geometry, morph, skin) < std::tie(other.geometry, other.morph, other.skin);
  }
};

class RecipeFinder {
 public:
  explicit RecipeFinder(const Document& document);

  // Follows the controllers of an instance. If that leads to no geometry, it warns.
  [[nodiscard]] Recipe RecipeOf(Element instance, Warnings& warnings) const;

 private:
  const Document& document_;
  std::map<Element, Element> loose_morphs_;  // by geometry
};

// What all instances of a recipe share.
struct Drawable {
  std::vector<MeshPiece> pieces;
  FaceCounts face_counts;
  std::vector<Slot> slots;
  Vec3 origin = {0, 0, 0};  // of the pieces' positions
  std::optional<SkinBinding> skin;
  std::vector<double> morph_weights;
  Element morph_weight_source;
  Warnings warnings;
};

// May be called from several threads.
Drawable MakeDrawable(const Document& document, const Recipe& recipe,
                      const std::set<uint32_t>& wanted_uv_sets);

}  // namespace rasterd::dae
