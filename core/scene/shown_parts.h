#pragma once
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/scene/scene.h"

// Where on a mesh alpha leaves anything to see.
namespace rasterd {

// Whether the material leaves nothing worth a look, whatever its textures hold.
bool IsTooFaint(const Material& material);

// Whether a texture or the vertices may hide some of the item's triangles.
bool HasVaryingAlpha(const Item& item);

// In the mesh's space, round those of a few points on it that show. So it is never too large.
Bounds SampleShownBox(const Item& item);

// Which cells of a coarse grid over a texture hold a texel with at least some alpha.
class ShownCells {
 public:
  enum class Share { kNone, kSome, kAll };

  ShownCells(const Texture& texture, int least_alpha);

  // Of the cells that a box of texture coordinates, in x and y, touches.
  [[nodiscard]] Share Within(const Bounds& box, const Sampler& sampler) const;

 private:
  int columns_;
  int rows_;
  std::vector<int32_t> sums_;  // of the cells above and to the left of each corner
};

// It keeps what it learns of textures, and shares a limit on its work among the items.
class ShownPartFinder {
 public:
  // Points round all that shows of an item, apart from its backdrop. They are only to be measured.
  std::shared_ptr<const Mesh> Find(const Item& item);

 private:
  std::map<std::pair<const Texture*, int>, ShownCells> cells_;
  int64_t splits_left_ = 1 << 18;
};

}  // namespace rasterd
