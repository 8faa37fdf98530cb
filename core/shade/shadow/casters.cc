#include "core/shade/shadow/casters.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/base/error.h"
#include "core/scene/extent.h"
#include "core/scene/face_marks.h"
#include "core/scene/strays.h"
#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

constexpr size_t kMostFloors = 8;
constexpr size_t kMostPlanes = 6;  // of one floor

bool Casts(const Item& item) {
  return item.mesh->topology == Topology::kTriangles && !Transmits(*item.material);
}

}  // namespace

Casters::Casters(const Scene& scene) : receivers_(scene.items) {
  constexpr double kLargeShare = 0.3;
  std::ranges::copy_if(scene.items, std::back_inserter(items_), Casts);
  const double large = kLargeShare * Diagonal(LooseBounds(items_));
  Bounds standing;
  for (size_t i = 0; i < items_.size(); ++i) {
    ThrowIfStopped();
    const Item& item = items_[i];
    const Bounds box = TransformBox(item.transform, item.mesh->bounds);
    const bool may_be_floor = floored_.size() < kMostFloors && Diagonal(box) > large;
    std::optional<std::vector<Plane>> planes = may_be_floor ? PlanesOf(item) : std::nullopt;
    if (!planes) {
      standing.Add(box);
      continue;
    }
    Floored& floored = floored_.emplace_back(Floored{i, std::move(*planes)});
    const FaceMarks* marks = item.marks.get();
    if (AnyHas(marks, FaceMarks::kBackdrop) && !AllHave(marks, FaceMarks::kBackdrop)) {
      floored.rest = {WithoutBackdrop(*item.mesh, *marks), item.material, item.transform};
      standing.Add(TransformBox(item.transform, floored.rest->mesh->bounds));
    }
  }
  slack_ = std::max(0.02 * Diagonal(standing), 1e-6 * large);
}

// Of its backdrop if it has one, else of the whole if that is flat.
std::optional<std::vector<Casters::Plane>> Casters::PlanesOf(const Item& item) {
  const Mesh& mesh = *item.mesh;
  const bool has_backdrop = AnyHas(item.marks.get(), FaceMarks::kBackdrop);
  const double tolerance = 1e-5 * Diagonal(TransformBox(item.transform, mesh.bounds));
  std::vector<Plane> planes;
  for (size_t triangle = 0; triangle < mesh.PrimitiveCount(); ++triangle) {
    if (has_backdrop && !Has(item.marks.get(), triangle, FaceMarks::kBackdrop)) continue;
    std::array<Vec3, 3> corners{};
    for (size_t k = 0; k < 3; ++k) {
      corners[k] =
          TransformPoint(item.transform, Widen(mesh.positions[mesh.indices[3 * triangle + k]]));
    }
    const auto holds_it = [&](const Plane& plane) {
      return std::ranges::all_of(corners, [&](Vec3 corner) {
        return std::abs(Dot(plane.normal, corner - plane.point)) <= tolerance;
      });
    };
    if (std::ranges::any_of(planes, holds_it)) continue;
    const Vec3 normal = Normalize(Cross(corners[1] - corners[0], corners[2] - corners[0]));
    if (normal == Vec3{0, 0, 0}) continue;
    if (planes.size() == (has_backdrop ? kMostPlanes : 1)) return std::nullopt;
    planes.push_back({normal, corners[0]});
  }
  return planes;
}

bool Casters::ShadeNothing(const std::vector<Plane>& planes, const Light& light) const {
  std::vector<Vec3> downs;
  for (const auto& [normal, point] : planes) {
    const Vec3 travel =
        light.type == LightType::kDirectional ? light.direction : point - light.position;
    downs.push_back(Dot(normal, travel) > 0 ? normal : -normal);
  }
  const std::vector<double> reach = Reach(receivers_, downs);
  for (size_t i = 0; i < planes.size(); ++i) {
    if (reach[i] > Dot(downs[i], planes[i].point) + slack_) return false;
  }
  return true;
}

std::span<const Item> Casters::ToCover(const Light& light) {
  if (floored_.empty()) return items_;
  covered_ = items_;
  for (auto floored = floored_.rbegin(); floored != floored_.rend(); ++floored) {
    if (!ShadeNothing(floored->planes, light)) continue;
    covered_[floored->item] = floored->rest.value_or(covered_.back());
    if (!floored->rest) covered_.pop_back();
  }
  return covered_;
}

}  // namespace rasterd
