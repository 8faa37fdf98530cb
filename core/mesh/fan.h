#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/mesh/facet.h"
#include "core/mesh/normals.h"
#include "core/mesh/smoothing.h"

namespace rasterd {

// Divides the facets around one position into smooth patches, edge by edge.
class Fan {
 public:
  Fan(const Facets& facets, Creases creases) : facets_(facets), creases_(creases) {}

  // `corners` are those at the position, in rising order. Returns the position's own normal; any
  // others go to `splits`.
  Vec3f Split(std::span<const uint32_t> corners, Splits& splits);

 private:
  struct Blade {
    Facet facet;
    Packed normal;  // of the patch, in its first blade
    uint32_t corner;
    uint32_t parent;  // towards the first blade of its patch
    float sign;       // -1 if wound against its parent
  };

  void Collect(std::span<const uint32_t> corners);
  void JoinAcrossEdges();
  void Join(uint32_t spoke_a, uint32_t spoke_b);
  const Blade& Resolve(uint32_t index);
  void SumPatches();
  [[nodiscard]] Vec3f NormalOf(const Blade& blade) const;

  Facets facets_;
  Creases creases_;
  std::vector<Blade> blades_;
  std::vector<uint32_t> spokes_;   // the far ends of each blade's two edges
  std::vector<uint32_t> latest_;   // a hash table of the last spoke to each far end
  std::vector<uint32_t> earlier_;  // for each spoke, the one before it with its far end
};

}  // namespace rasterd
