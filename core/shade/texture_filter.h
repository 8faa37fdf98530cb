#pragma once
#include <cstdint>

#include "core/raster/pipeline.h"
#include "core/scene/material.h"
#include "core/shade/interpolate.h"
#include "core/shade/run.h"

namespace rasterd {

// Where a run falls in one texture.
struct Footprints {
  Lanes<float> u, v;       // wrapped into 0 to 1
  Lanes<int32_t> level;    // the mip level that is read, in 256ths
  Lanes<int32_t> nearest;  // all ones where the nearest texel is taken
  bool any_nearest;
  bool one_level;       // all have the same whole part
  bool between_levels;  // some level has a fraction
};

// The sampler as the pipeline's switch leaves it.
Sampler WithFilter(Sampler sampler, Filter filter);

// `map` must have a texture. `filter` overrides its sampler's filters.
void FindFootprints(const TextureMap& map, Filter filter, const RunUvs& uvs, int count,
                    Footprints& out);

// Filters the stored 8-bit values, with the same arithmetic as NVIDIA's hardware. Each result is
// the bits of an Rgba8.
void FilterTexels(const TextureMap& map, const Footprints& footprints, int count,
                  Lanes<int32_t>& out);

// Where an sRGB texture is magnified, replaces `colors` by `factor` times its texels, decoded
// before they are filtered, as glTF asks.
void RefilterMagnified(const TextureMap& map, const Footprints& footprints, Vec3f factor, int count,
                       Lanes3& colors);

}  // namespace rasterd
