#include "core/import/point_deformation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// The lightest beyond these are dropped, and the rest share their weight.
constexpr size_t kMostJointsOfVertex = 32;

bool Counts(const PointWeight& entry) { return entry.weight > 0 && std::isfinite(entry.weight); }

}  // namespace

PointDeformation::PointDeformation(const PolygonMesh& polygons)
    : sequences_(polygons.sequences), dual_quaternion_shares_(polygons.dual_quaternion_shares) {
  if (!sequences_.empty()) last_vertices_.assign(polygons.points.size(), kNoId);
  const std::span<const PointWeight> weights = polygons.weights;
  if (weights.empty()) return;
  starts_.resize(polygons.points.size() + 1);
  ForEachIndex(weights.size(), [&](size_t i) { starts_[weights[i].point] += Counts(weights[i]); });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  weights_.resize(starts_.back());
  ForEachIndex(weights.size(), [&](size_t i) {
    if (Counts(weights[i])) weights_[--starts_[weights[i].point]] = weights[i];
  });
  ForEachIndex(polygons.points.size(), [&](size_t point) {
    std::sort(weights_.data() + starts_[point], weights_.data() + starts_[point + 1],
              [](const PointWeight& a, const PointWeight& b) {
                return std::tie(b.weight, a.joint) < std::tie(a.weight, b.joint);
              });
  });
}

std::shared_ptr<const Deformation> PointDeformation::ForVertices(std::span<const uint32_t> points) {
  Deformation deformation;
  if (!starts_.empty()) AddInfluences(points, deformation);
  if (!sequences_.empty()) AddSequences(points, deformation);
  return std::make_shared<const Deformation>(std::move(deformation));
}

void PointDeformation::AddInfluences(std::span<const uint32_t> points,
                                     Deformation& deformation) const {
  size_t most = 1;
  for (const uint32_t point : points) most = std::max(most, starts_[point + 1] - starts_[point]);
  for (size_t first = 0; first < std::min(most, kMostJointsOfVertex); first += 4) {
    deformation.influences.push_back(MakeBuffer(points.size(), [&](size_t vertex) {
      Influences set{};
      const size_t start = starts_[points[vertex]] + first;
      for (size_t k = 0; k < 4 && start + k < starts_[points[vertex] + 1]; ++k) {
        set.joints[k] = static_cast<uint16_t>(weights_[start + k].joint);
        set.weights[k] = weights_[start + k].weight;
      }
      return set;
    }));
  }
  if (dual_quaternion_shares_.empty()) return;
  deformation.dual_quaternion_shares =
      MakeBuffer(points.size(), [&](size_t i) { return dual_quaternion_shares_[points[i]]; });
}

void PointDeformation::AddSequences(std::span<const uint32_t> points, Deformation& deformation) {
  Buffer<uint32_t> earlier(points.size());  // for each vertex, the one before it at its point
  ForEachIndex(points.size(), [&](size_t vertex) {
    earlier[vertex] = std::exchange(last_vertices_[points[vertex]], vertex);
  });
  StopCheck check;
  for (const ShapeSequence& sequence : sequences_) {
    check.Step();
    ShapeSequence& made = deformation.sequences.emplace_back();
    for (const SparseShape& shape : sequence) {
      SparseShape& own = made.emplace_back(SparseShape{shape.full_weight});
      for (size_t i = 0; i < shape.vertices.size(); ++i) {
        check.Step();
        if (shape.offsets[i] == Vec3f{0, 0, 0}) continue;
        for (uint32_t at = last_vertices_[shape.vertices[i]]; at != kNoId; at = earlier[at]) {
          check.Step();
          own.vertices.push_back(at);
          own.offsets.push_back(shape.offsets[i]);
        }
      }
    }
  }
  for (const uint32_t point : points) last_vertices_[point] = kNoId;
}

}  // namespace rasterd
