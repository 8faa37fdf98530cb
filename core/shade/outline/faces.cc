#include "core/shade/outline/faces.h"

#include <algorithm>
#include <span>

namespace rasterd {
namespace {

double Squared(Vec3 v) { return Dot(v, v); }

std::array<Vec3, 3> CornersInMesh(const Face& face) {
  const Buffer<Vec3f>& positions = face.item->mesh->positions;
  return {Widen(positions[face.indices[0]]), Widen(positions[face.indices[1]]),
          Widen(positions[face.indices[2]])};
}

double SquaredLongestSide(const std::array<Vec3, 3>& corners) {
  const auto& [a, b, c] = corners;
  return std::max({Squared(b - a), Squared(c - b), Squared(a - c)});
}

bool IsSliver(const std::array<Vec3, 3>& corners) {
  // Of its height over its distance from the origin. Six digits leave such a normal within degrees.
  constexpr double kLeast = 0x1p-16;
  const auto& [a, b, c] = corners;
  return !(Squared(Cross(b - a, c - a)) >
           kLeast * kLeast * SquaredLongestSide(corners) * Squared(a));
}

bool IsLong(const Face& face) {
  constexpr double kShareOfMesh = 1.0 / 6;
  return SquaredLongestSide(CornersInMesh(face)) >
         kShareOfMesh * kShareOfMesh * Squared(face.item->mesh->bounds.Size());
}

}  // namespace

bool IsRoundedOff(const Face& a, const Face& b, double cosine) {
  const Buffer<Vec3f>& of_a = a.item->mesh->normals;
  const Buffer<Vec3f>& of_b = b.item->mesh->normals;
  if (of_a.empty() || of_b.empty() || a.item->transform != b.item->transform) return false;
  if (IsLong(a) && IsLong(b)) return false;
  const double sign = a.is_reversed == b.is_reversed ? 1 : -1;
  for (const uint32_t i : std::span(a.indices, 3)) {
    for (const uint32_t j : std::span(b.indices, 3)) {
      if (sign * Dot(Widen(of_a[i]), Widen(of_b[j])) > cosine) return true;
    }
  }
  return false;
}

void Faces::Measure(uint32_t id, Face& face) {
  if (id <= list_.draws[item_].first_primitive || id > list_.draws[item_ + 1].first_primitive) {
    item_ = list_.ItemOfPrimitive(id - 1);
  }
  const Item& item = list_.items[item_];
  face.id = id;
  face.kind = Face::Kind::kStroke;
  if (item.mesh->topology != Topology::kTriangles) return;
  face.item = &item;
  face.indices = &item.mesh->indices[size_t{3} * (id - 1 - list_.draws[item_].first_primitive)];
  const std::array<Vec3, 3> in_mesh = CornersInMesh(face);
  face.kind = IsSliver(in_mesh) ? Face::Kind::kSliver : Face::Kind::kTriangle;
  for (int i = 0; i < 3; ++i) face.corners[i] = TransformPoint(item.transform, in_mesh[i]) - eye_;
  const auto& [a, b, c] = face.corners;
  const Vec3 cross = Cross(b - a, c - a);
  face.is_reversed = Dot(cross, parallel_rays_ == Vec3{} ? a : parallel_rays_) > 0;
  face.normal = cross * ((face.is_reversed ? -1 : 1) / Length(cross));
}

}  // namespace rasterd
