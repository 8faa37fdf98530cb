#pragma once
#include <vector>

#include "core/trace/scatter.h"

namespace rasterd {

// Follows paths until each has ended, a wave of rays at a time, so that the surfaces which they
// meet are shaded in runs. One thread's.
class PathFollower {
 public:
  // `tile` is only handed on to the materials.
  PathFollower(const TracedView& view, const Tile& tile)
      : view_(view), tile_(tile), scatterer_(view, at_, next_) {}

  // Leaves the wave empty.
  void Follow(Wave& wave);

 private:
  void Escape(const Path& path) const;
  void AddBounced(const Path& path, Vec3f light) const;
  void SortMet();
  // All of these rays have met one surface.
  void Shade(const Wave& wave, std::span<const uint32_t> met);
  void FindSurface(const Wave& wave, std::span<const uint32_t> met, const Surface& surface);
  // Returns whether the path goes on from its junction.
  bool Arrive(int i, const Ray& ray, const RayHit& hit, const Surface& surface);
  void Pass(Ray ray, Path path, const RayHit& hit);
  void SendToLamps();
  void Bounce();

  const TracedView& view_;
  const Tile& tile_;
  std::vector<RayHit> hits_;
  std::vector<uint32_t> met_, sorted_;
  Wave next_;
  Junctions at_{};
  Scatterer scatterer_;
  MeshSpace space_;
  Planes planes_;
  Run run_{};
  RunColors base_{};
  Lanes<uint32_t> items_{}, chosen_{};
};

}  // namespace rasterd
