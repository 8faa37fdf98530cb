#include "core/import/threemf/struts.h"

#include <algorithm>

#include "core/math/portable.h"

namespace rasterd {
namespace {

struct Turn {
  double cos, sin;
};

// The corners of a regular polygon on the unit circle.
const std::vector<Turn>& Circle(int sides) {
  static const auto kCircles = [] {
    std::array<std::vector<Turn>, kMostStrutSides + 1> circles;
    for (int count = 1; count <= kMostStrutSides; ++count) {
      for (int i = 0; i < count; ++i) {
        const double degrees = 360.0 * i / count;
        circles[count].push_back({CosDegrees(degrees), SinDegrees(degrees)});
      }
    }
    return circles;
  }();
  return kCircles[sides];
}

// Makes surfaces around an axis from rings, each known by its first vertex.
class Lathe {
 public:
  Lathe(Vec3 axis, int sides, StrutMesh& mesh) : axis_(axis), circle_(Circle(sides)), mesh_(mesh) {
    const Vec3 aside = std::abs(axis.y) < 0.75 ? Vec3{0, 1, 0} : Vec3{1, 0, 0};
    across_ = Normalize(Cross(aside, axis));
    third_ = Cross(axis, across_);
    mesh.vertices.clear();
    mesh.triangles.clear();
  }

  // The normals lean towards the axis's direction by `lean`.
  uint32_t Ring(Vec3 centre, double radius, Turn lean, uint8_t end) {
    const auto first = static_cast<uint32_t>(mesh_.vertices.size());
    for (const Turn turn : circle_) {
      const Vec3 out = across_ * turn.cos + third_ * turn.sin;
      mesh_.vertices.push_back({centre + out * radius, out * lean.cos + axis_ * lean.sin, end});
    }
    return first;
  }

  void Band(uint32_t lower, uint32_t upper) {
    for (uint32_t i = 0; i < Sides(); ++i) {
      const uint32_t next = (i + 1) % Sides();
      mesh_.triangles.push_back({lower + i, lower + next, upper + next});
      mesh_.triangles.push_back({lower + i, upper + next, upper + i});
    }
  }

  // `way` is 1 for what faces along the axis, and -1 for what faces against it.
  void Lid(uint32_t ring, int way) {
    for (uint32_t i = 2; i < Sides(); ++i) Add(ring, ring + i - 1, ring + i, way);
  }

  void FlatLid(Vec3 centre, double radius, int way, uint8_t end) {
    Lid(Ring(centre, radius, {0, static_cast<double>(way)}, end), way);
  }

  // Half a ball, from the ring at its equator.
  void Dome(uint32_t ring, Vec3 centre, double radius, int way, uint8_t end) {
    const int steps = StepsToPole(static_cast<int>(Sides()));
    for (int step = 1; step < steps; ++step) {
      const Turn turn = Circle(4 * steps)[step];
      const uint32_t next = Ring(centre + axis_ * (way * radius * turn.sin), radius * turn.cos,
                                 {turn.cos, way * turn.sin}, end);
      way > 0 ? Band(ring, next) : Band(next, ring);
      ring = next;
    }
    const auto pole = static_cast<uint32_t>(mesh_.vertices.size());
    mesh_.vertices.push_back({centre + axis_ * (way * radius), axis_ * way, end});
    for (uint32_t i = 0; i < Sides(); ++i) Add(pole, ring + i, ring + (i + 1) % Sides(), way);
  }

  static int StepsToPole(int sides) { return (sides + 2) / 4; }

 private:
  [[nodiscard]] uint32_t Sides() const { return static_cast<uint32_t>(circle_.size()); }

  void Add(uint32_t a, uint32_t b, uint32_t c, int way) {
    mesh_.triangles.push_back({a, way > 0 ? b : c, way > 0 ? c : b});
  }

  Vec3 axis_;
  Vec3 across_;
  Vec3 third_;
  const std::vector<Turn>& circle_;
  StrutMesh& mesh_;
};

constexpr Turn kUpright = {1, 0};

int WayOf(uint8_t end) { return end == 0 ? -1 : 1; }

}  // namespace

void MakeTube(const std::array<StrutEnd, 2>& ends, int sides, StrutMesh& mesh) {
  const Vec3 span = ends[1].centre - ends[0].centre;
  const Vec3 lean = Normalize(Vec3{Length(span), ends[0].radius - ends[1].radius, 0});
  Lathe lathe(Normalize(span), sides, mesh);
  std::array<uint32_t, 2> rings{};
  for (uint8_t i = 0; i < 2; ++i) {
    const StrutEnd& end = ends[i];
    rings[i] = lathe.Ring(end.centre, end.radius, {lean.x, lean.y}, i);
    if (end.lid == StrutEnd::Lid::kHidden) lathe.Lid(rings[i], WayOf(i));
    if (end.lid == StrutEnd::Lid::kFlat) lathe.FlatLid(end.centre, end.radius, WayOf(i), i);
  }
  lathe.Band(rings[0], rings[1]);
}

void MakeDome(const std::array<StrutEnd, 2>& ends, uint8_t end, int sides, StrutMesh& mesh) {
  Lathe lathe(Normalize(ends[1].centre - ends[0].centre), sides, mesh);
  const uint32_t equator = lathe.Ring(ends[end].centre, ends[end].radius, kUpright, end);
  lathe.Dome(equator, ends[end].centre, ends[end].radius, WayOf(end), end);
  lathe.Lid(equator, -WayOf(end));
}

void MakeBall(Vec3 centre, double radius, uint8_t end, int sides, StrutMesh& mesh) {
  Lathe lathe({0, 0, 1}, sides, mesh);
  const uint32_t equator = lathe.Ring(centre, radius, kUpright, end);
  for (const int way : {-1, 1}) lathe.Dome(equator, centre, radius, way, end);
}

int TrianglesOfBall(int sides) { return 2 * sides * (2 * Lathe::StepsToPole(sides) - 1); }

}  // namespace rasterd
