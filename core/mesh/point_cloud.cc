#include "core/mesh/point_cloud.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/point_normals.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

constexpr size_t kNeighbours = 8;
// Where a depth camera puts the points that it could not measure.
constexpr Vec3 kInvalid = {0, 0, 0};

// One point from each of `count` equal runs, at a scrambled place so that a scanner's rows do not
// line up with the choice.
std::vector<Vec3> Sample(std::span<const Vec3f> points, size_t count) {
  std::vector<Vec3> sample;
  for (size_t run = 0; run < count; ++run) {
    const size_t begin = points.size() * run / count;
    const size_t length = points.size() * (run + 1) / count - begin;
    uint64_t scrambled = (run + 1) * 0x9E3779B97F4A7C15;
    scrambled = ((scrambled ^ (scrambled >> 29)) * 0xD6E8FEB86659FD93) >> 32;
    const Vec3f point = points[begin + scrambled % length];
    if (IsFinite(point)) sample.push_back(Widen(point));
  }
  return sample;
}

double SquaredRadiusOfNeighbours(Vec3 centre, std::span<const Vec3> points) {
  std::array<double, kNeighbours> nearest{};
  nearest.fill(std::numeric_limits<double>::infinity());
  for (const Vec3& point : points) {
    const double squared = Dot(point - centre, point - centre);
    if (squared >= nearest.back() || squared == 0) continue;
    nearest.back() = squared;
    std::ranges::sort(nearest);
  }
  return nearest.back();
}

double EstimatePointSize(std::span<const Vec3f> positions) {
  constexpr size_t kSampled = 1 << 14;
  constexpr size_t kProbes = 48;
  // Squares of twice the mean spacing cover 98% of a surface even when they fall at random.
  constexpr double kOverlap = 2;
  // A handful of points are markers, and no surface.
  constexpr double kLargestShare = 1.0 / 40;
  const size_t sampled = std::min(kSampled, positions.size());
  const std::vector<Vec3> sample = Sample(positions, sampled);
  std::vector<Vec3> probes = Sample(positions, std::min(kProbes, positions.size()));
  // Invalid points say nothing of the gaps.
  if (std::ranges::count(probes, kInvalid) > 1) std::erase(probes, kInvalid);
  if (probes.empty()) return 0;
  std::vector<double> radii(probes.size());
  ParallelFor(probes.size(),
              [&](size_t i) { radii[i] = SquaredRadiusOfNeighbours(probes[i], sample); });
  std::ranges::sort(radii);
  const double area_per_point = std::numbers::pi * radii[radii.size() * 2 / 3] / kNeighbours *
                                static_cast<double>(sampled) /
                                static_cast<double>(positions.size());
  return std::min(kOverlap * std::sqrt(area_per_point),
                  kLargestShare * Length(BoundsOf(positions).Size()));
}

// Drops the normals if most of the valid points have none to use.
void NormalizeOrDrop(Mesh& cloud) {
  size_t useful = 0;
  size_t useless = 0;
  ForEachIndex(cloud.normals.size(), [&](size_t i) {
    Vec3f& normal = cloud.normals[i];
    const bool usable = IsFinite(normal) && normal != Vec3f{0, 0, 0};
    normal = usable ? Narrow(Normalize(Widen(normal))) : Vec3f{0, 0, 1};
    const bool is_valid = IsFinite(cloud.positions[i]) && Widen(cloud.positions[i]) != kInvalid;
    useful += usable ? 1 : 0;
    useless += !usable && is_valid ? 1 : 0;
  });
  if (useful == 0 || useless > useful) cloud.normals = Buffer<Vec3f>();
}

}  // namespace

void CompletePointCloud(Mesh& cloud) {
  cloud.point_size = static_cast<float>(EstimatePointSize(cloud.positions));
  NormalizeOrDrop(cloud);
  constexpr size_t kFewestForASurface = 200;
  if (cloud.normals.empty() && cloud.point_size > 0 &&
      cloud.positions.size() >= kFewestForASurface) {
    cloud.normals = EstimatePointNormals(cloud.positions, 1.5 * cloud.point_size);
    NormalizeOrDrop(cloud);
  }
}

}  // namespace rasterd
