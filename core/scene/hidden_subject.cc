#include "core/scene/hidden_subject.h"

#include <algorithm>
#include <array>

#include "core/base/stopping.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

enum class Crossing { kNone, kIntoFront, kIntoBack };

Crossing CrossingOf(const std::array<Vec3, 3>& corners, const Bounds& subject, Vec3 from) {
  const Vec3 to = subject.Centre();
  const auto& [a, b, c] = corners;
  const Vec3 normal = Cross(b - a, c - a);
  const double start = Dot(from - a, normal);
  const double end = Dot(to - a, normal);
  if (!(start * end < 0)) return Crossing::kNone;
  const Vec3 point = from + (to - from) * (start / (start - end));
  const auto is_inside = [&](Vec3 p, Vec3 q) { return Dot(Cross(q - p, point - p), normal) >= 0; };
  if (!is_inside(a, b) || !is_inside(b, c) || !is_inside(c, a)) return Crossing::kNone;
  // What is half sunk into a ground still shows.
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 inner = to + (subject.Corner(corner) - to) * 0.8;
    if (Dot(inner - a, normal) * start > 0) return Crossing::kNone;
  }
  return start > 0 ? Crossing::kIntoFront : Crossing::kIntoBack;
}

bool Hides(const Item& item, const Bounds& subject, Vec3 eye) {
  if (!AnyHas(item.marks.get(), FaceMarks::kBackdrop)) return false;
  if (item.material->alpha_mode != AlphaMode::kOpaque) return false;
  const Mesh& mesh = *item.mesh;
  const Crossing drawn =
      Determinant3(item.transform) < 0 ? Crossing::kIntoBack : Crossing::kIntoFront;
  StopCheck check;
  for (size_t t = 0; t < mesh.PrimitiveCount(); ++t) {
    check.Step();
    if (!Has(item.marks.get(), t, FaceMarks::kBackdrop)) continue;
    const auto corner = [&](size_t k) {
      return TransformPoint(item.transform, Widen(mesh.positions[mesh.indices[3 * t + k]]));
    };
    const Crossing crossing = CrossingOf({corner(0), corner(1), corner(2)}, subject, eye);
    if (crossing == drawn || (crossing != Crossing::kNone && item.material->double_sided)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool BackdropHides(const Scene& scene, const Bounds& subject, Vec3 eye) {
  ThrowIfStopped();
  return std::ranges::any_of(scene.items,
                             [&](const Item& item) { return Hides(item, subject, eye); });
}

}  // namespace rasterd
