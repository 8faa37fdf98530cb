#pragma once
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/math/vector.h"
#include "core/scene/normals.h"

namespace rasterd {

struct Smoothing {
  // One for each position, then one for each copy of a position that a crease called for.
  Buffer<Vec3f> normals;
  Buffer<uint32_t> originals;  // the position of each copy
};

// Finds the normals of triangles over distinct positions, and turns `indices` into places in
// Smoothing::normals. How copies are numbered depends on the thread count; nothing else does.
Smoothing SmoothTriangles(std::span<const Vec3f> positions, std::span<uint32_t> indices,
                          Creases creases);

}  // namespace rasterd
