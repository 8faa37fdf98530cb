#pragma once
#include <array>
#include <cstdlib>

#include "core/shade/interpolate.h"
#include "core/trace/light_band.h"
#include "core/trace/path_follower.h"

namespace rasterd {

// Lights the rasterizer's fragments with rays. One thread's.
class FragmentTracer {
 public:
  // The planes that it needs.
  static constexpr VaryingChoice kVaryings = {
      &Surface::for_shading, Only(Varying::kPosition) | Only(Varying::kBarycentric)};

  // The parts of a band that this scene can fill.
  static std::array<bool, static_cast<size_t>(Noisy::kCount)> PartsOf(const TracedView& view);

  // Every run must be of this tile.
  FragmentTracer(const TracedView& view, const Tile& tile, LightBand& band)
      : view_(view),
        tile_(tile),
        band_(band),
        scatterer_(view, at_, wave_),
        follower_(view, tile) {}

  // The tags are as a FragmentList's, with weights.
  void Add(const ShadeInputs& inputs, const int32_t* tags);

 private:
  static constexpr size_t kLampPart = kLobes.size();  // the lobes come first
  // Each half of a fragment's rays has tallies of its own. Their difference measures the noise.
  using Halves = std::array<Tally, 2>;

  struct Fragment {
    size_t place;  // in the band
    float share;   // of its pixel
    uint32_t pixel_number;
    int point_count;
    std::array<uint8_t, 4> points;  // the pixel's samples that see it, from which its rays start
    std::array<int, kLampPart + 1> rays;  // from each of them, for each part
    std::array<Halves, kLampPart + 1> tallies;
  };

  void FindFragments(const ShadeInputs& inputs, const int32_t* tags);
  void ShareOutRays(int i);
  // Moves the junctions to the points of this round.
  void Place(int round);
  // Returns whether any of the junctions has a ray for this part in this round.
  bool Aim(size_t part, int round);
  void SendRound(int round);
  void AddLobe(Lobe lobe);
  void AddLamps();
  void AddGuides(const ShadeInputs& inputs);
  void AddNoisy(Noisy part, const Fragment& fragment, Vec3f light, Vec3f detail, float error);

  const TracedView& view_;
  const Tile& tile_;
  LightBand& band_;
  std::array<Fragment, kRunLength> fragments_{};
  std::array<std::div_t, 5> turns_{};  // this round, shared among each number of points
  RunUvs weights_{};                   // of each triangle's first two corners
  RunColors base_{};
  Junctions at_{};
  SpecularRays specular_{};
  MeshSpace space_;
  Wave wave_;
  Scatterer scatterer_;
  PathFollower follower_;
};

}  // namespace rasterd
