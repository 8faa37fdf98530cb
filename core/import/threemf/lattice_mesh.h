#pragma once
#include <optional>

#include "core/import/threemf/lattice.h"
#include "core/import/threemf/looks.h"
#include "core/import/threemf/solids.h"

namespace rasterd {

struct LatticeClip {
  SolidsMesh solid;
  bool keeps_inside;
};

// The lattice's struts and joints, with normals. They overlap where they meet. They are as round as
// their size calls for, and as `triangles_per_beam` allows down to three sides.
BareSurface MeshLattice(const Lattice& lattice, const Buffer<Vec3f>& vertices,
                        const std::optional<LatticeClip>& clip, double triangles_per_beam);

}  // namespace rasterd
