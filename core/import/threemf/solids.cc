#include "core/import/threemf/solids.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

// No model has edges that line up along this direction.
constexpr Vec3 kRay = {0.5381642097, 0.3172905811, 0.7808263459};

bool Overlap(const Bounds& a, const Bounds& b) {
  return a.low.x <= b.high.x && a.low.y <= b.high.y && a.low.z <= b.high.z && b.low.x <= a.high.x &&
         b.low.y <= a.high.y && b.low.z <= a.high.z;
}

bool RayReaches(Vec3 from, const Bounds& box, double margin) {
  constexpr Vec3 kPerStep = {1 / kRay.x, 1 / kRay.y, 1 / kRay.z};
  const Vec3 enters = (box.low - from) * kPerStep;
  const Vec3 leaves = (box.high - from) * kPerStep;
  return std::max({enters.x, enters.y, enters.z, 0.0}) <=
         std::min({leaves.x, leaves.y, leaves.z}) + margin;
}

// 1 if the ray leaves through the face, -1 if it enters, and 0 if it misses.
int CrossingOf(Vec3 from, const FaceCorners& corners) {
  const Vec3 a = corners[0] - from;
  const Vec3 b = corners[1] - from;
  const Vec3 c = corners[2] - from;
  const Vec3 bc = Cross(b, c);
  const auto [least, most] =
      std::minmax({Dot(kRay, Cross(a, b)), Dot(kRay, bc), Dot(kRay, Cross(c, a)), Dot(a, bc)});
  return least > 0 ? 1 : most < 0 ? -1 : 0;
}

}  // namespace

SolidsMesh::SolidsMesh(std::vector<Face> faces) : faces_(std::move(faces)) {
  tree_.reserve(faces_.size());
  ForEachIndex(faces_.size(), [&](size_t i) {
    const Vec3 normal = NormalOf(faces_[i].corners);
    if (!IsFinite(normal) || normal == Vec3{0, 0, 0}) return;
    tree_.push_back({static_cast<uint32_t>(i), BoxOf(faces_[i].corners)});
    box_.Add(tree_.back().box);
  });
  if (tree_.empty()) return;
  // The positions were floats.
  constexpr double kPrecision = 1e-6;
  tolerance_ = kPrecision * Length(box_.Size());
  Build(tree_);
}

// Each entry of the range has its own face's box so far.
void SolidsMesh::Build(std::span<Entry> range) {
  if (range.size() < 2) return;
  ThrowIfStopped();
  Bounds box;
  Bounds centres;
  ForEachIndex(range.size(), [&](size_t i) {
    box.Add(range[i].box);
    centres.Add(range[i].box.Centre());
  });
  const Vec3 size = centres.Size();
  const int axis = size.z > std::max(size.x, size.y) ? 2 : size.y > size.x ? 1 : 0;
  const size_t middle = range.size() / 2;
  StopCheck check;
  std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {}, [&](const Entry& e) {
    check.Step();
    return std::pair(e.box.low[axis] + e.box.high[axis], e.face);
  });
  range[middle].box = box;
  Build(range.first(middle));
  Build(range.subspan(middle + 1));
}

template <class Reaches, class Visit>
void SolidsMesh::Search(std::span<const Entry> range, const Reaches& reaches,
                        const Visit& visit) const {
  const size_t middle = range.size() / 2;
  if (range.empty() || !reaches(range[middle].box)) return;
  constexpr size_t kWorthACheck = 1 << 12;
  if (range.size() > kWorthACheck) ThrowIfStopped();
  visit(faces_[range[middle].face]);
  Search(range.first(middle), reaches, visit);
  Search(range.subspan(middle + 1), reaches, visit);
}

std::vector<const SolidsMesh::Face*> SolidsMesh::Near(Bounds box) const {
  const Vec3 margin = {tolerance_, tolerance_, tolerance_};
  box = {box.low - margin, box.high + margin};
  const auto reaches = [&](const Bounds& other) { return Overlap(box, other); };
  std::vector<const Face*> near;
  Search(tree_, reaches, [&](const Face& face) {
    if (reaches(BoxOf(face.corners))) near.push_back(&face);
  });
  std::ranges::sort(near);
  return near;
}

std::vector<uint32_t> SolidsMesh::Around(Vec3 point) const {
  ThrowIfStopped();
  std::map<uint32_t, int> windings;
  const auto reaches = [&](const Bounds& box) { return RayReaches(point, box, tolerance_); };
  Search(tree_, reaches, [&](const Face& face) {
    if (const int crossing = CrossingOf(point, face.corners)) windings[face.solid] += crossing;
  });
  // A mesh that is inside out still counts.
  std::vector<uint32_t> around;
  for (const auto& [solid, winding] : windings) {
    if (winding != 0) around.push_back(solid);
  }
  return around;
}

}  // namespace rasterd
