#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/math/vector.h"
#include "core/mesh/normals.h"

namespace rasterd {

// Further normals that creases call for, and the corners that use them.
struct Splits {
  struct Move {
    uint32_t corner;
    uint32_t normal;
  };
  std::vector<Vec3f> normals;
  std::vector<Move> moves;
};

struct Smoothing {
  Buffer<Vec3f> normals;  // for each position
  Splits splits;
};

// Finds the normals of triangles over distinct positions.
Smoothing SmoothTriangles(const Buffer<Vec3f>& positions, std::span<const uint32_t> indices,
                          Creases creases);

}  // namespace rasterd
