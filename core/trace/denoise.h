#pragma once
#include "core/trace/light_band.h"

namespace rasterd {

// Averages each pixel's light with that of the neighbours which lie on the same surface, and differ
// by no more than their noise: Schied and others, "Spatiotemporal variance-guided filtering", for
// one frame. So it does less as the samples rise. Keeps its memory.
class Denoiser {
 public:
  // A pixel at a distance d from the eye is width + d * growth wide, in the band's units.
  Denoiser(float width, float growth) : pixel_width_(width), pixel_growth_(growth) {}

  // Call it once for each place of the band, before Filter.
  void Prepare(const LightBand& band);

  // Adds the filtered light to the band's own rows of `sum`, whose planes are like the band's.
  void AddFiltered(const LightBand& band, const NoisyLight& noisy, BandPlanes& sum);

  struct Guides {
    BandPlanes normals, positions;
    BandPlane per_width;  // of a pixel
  };
  // Light over detail. The variance is negative where there is none.
  struct Ratios {
    BandPlanes values;
    BandPlane variance;
  };

 private:
  float pixel_width_, pixel_growth_;
  Guides guides_;
  std::array<Ratios, 2> ratios_;
};

}  // namespace rasterd
