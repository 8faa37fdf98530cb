#include "core/scene/sweep.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stopping.h"

namespace rasterd {

Sweep::Sweep(const Scene& scene, const Bounds& bounds, Vec3 centre, std::span<const Vec3> points) {
  squared_radii_.fill(-1);
  if (bounds.IsEmpty()) return;
  const Mat4 turn = Transpose(scene.upright);
  const double height = std::abs(TransformDirection(turn, bounds.Size()).y);
  bottom_ = TransformDirection(turn, bounds.Centre() - centre).y - height / 2;
  thickness_ = height / kDiscs;

  const Mat4 to_upright = turn * Translation(-centre);
  const auto add = [&](Vec3 p, Radii& radii) {
    if (!IsFinite(p)) return;
    const double level = thickness_ > 0 ? (p.y - bottom_) / thickness_ : 0;
    double& squared = radii[static_cast<int>(std::clamp(level, 0.0, kDiscs - 1.0))];
    squared = std::max(squared, p.x * p.x + p.z * p.z);
  };
  for (const Vec3 point : points) add(TransformPoint(to_upright, point), squared_radii_);
  std::vector<Radii> by_worker(WorkerCount(), squared_radii_);
  ParallelForWorkers(scene.items.size(), [&](size_t index, size_t worker) {
    const Mat4 transform = to_upright * scene.items[index].transform;
    StopCheck check;
    for (const Vec3f position : scene.items[index].mesh->positions) {
      check.Step();
      add(TransformPoint(transform, Widen(position)), by_worker[worker]);
    }
  });
  for (const Radii& radii : by_worker) {
    for (int i = 0; i < kDiscs; ++i) squared_radii_[i] = std::max(squared_radii_[i], radii[i]);
  }
}

double Sweep::Reach(Vec3 direction) const {
  const double level_part = direction.x * direction.x + direction.z * direction.z;
  double reach = -Bounds::kInfinity;
  for (int i = 0; i < kDiscs; ++i) {
    if (squared_radii_[i] < 0) continue;
    const double y = bottom_ + thickness_ * (direction.y > 0 ? i + 1 : i);
    reach = std::max(reach, std::sqrt(squared_radii_[i] * level_part) + y * direction.y);
  }
  return reach;
}

double Sweep::Radius() const {
  double squared = 0;
  for (int i = 0; i < kDiscs; ++i) {
    if (squared_radii_[i] < 0) continue;
    const double y = std::abs(bottom_ + thickness_ * (i + 0.5)) + thickness_ / 2;
    squared = std::max(squared, squared_radii_[i] + y * y);
  }
  return std::sqrt(squared);
}

}  // namespace rasterd
