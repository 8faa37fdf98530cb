#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/raster/placement.h"
#include "core/raster/primitive.h"
#include "core/raster/stats.h"
#include "core/raster/viewport.h"

// Stage 3: dropping the triangles that are out of view, face away or cover no sample. In a dense
// mesh most end here.
namespace rasterd {

inline constexpr int kCullBatch = 256;

struct CullRules {
  const Viewport& viewport;
  int culled_sign;     // triangles whose area has this sign face away; 0 keeps both sides
  bool pixel_centres;  // they count as samples too
  bool keep_dropped;   // dropped triangles that are in the image come out too, with their fate
};

// The triangles of a batch that go on, in order.
struct Survivors {
  size_t count;
  std::array<int32_t, kCullBatch + 16> triangles;  // within the batch
  std::array<int32_t, kCullBatch + 16> areas;      // the bits of Primitive::area
  std::array<int32_t, kCullBatch + 16> placements;
};

// `indices` holds up to kCullBatch triangles. Adds the fates to `stats`.
void CullTriangles(const CullRules& rules, const ScreenVertex* vertices,
                   std::span<const uint32_t> indices, Survivors& survivors, GeometryStats& stats);

}  // namespace rasterd
