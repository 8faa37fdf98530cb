#include "core/shade/outline/boundaries.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/math/portable.h"
#include "core/shade/outline/faces.h"
#include "core/shade/outline/partings.h"

namespace rasterd {
namespace {

// The last face of a curved silhouette is nearly edge on, so its plane may reach what lies behind.
// Faces that bend further than this are parted by a gap of so many samples.
constexpr double kRimCosine = 0.5;
constexpr double kSamplesBehindRim = 3;

struct Ray {
  Vec3 origin, direction;

  [[nodiscard]] Vec3 At(double depth) const { return origin + direction * depth; }
  [[nodiscard]] double DepthOfPlane(const Face& face) const {
    return Dot(face.normal, face.corners[0] - origin) / Dot(face.normal, direction);
  }
};

// Of a line that passes between two samples.
struct Crossing {
  double along = 0.5;  // from the first to the second
  double lean = 0;     // how far it moves that way, for each sample across
};

// Where a linear function of the image falls to zero. The values are at the first sample, at the
// second, and one sample across from the first.
std::optional<Crossing> ZeroOf(double first, double second, double across) {
  constexpr double kSnapping = 0.01;  // in samples
  const double fall = first - second;
  const double rise = across - first;
  const double slack = kSnapping * (fall + std::abs(rise));
  if (!(fall > 0 && std::isfinite(slack) && first > -slack && second < slack)) return std::nullopt;
  return Crossing{std::clamp(first / fall, 0.0, 1.0), rise / fall};
}

// The rays are those of ZeroOf's values.
std::optional<Crossing> ExitFrom(const Face& face, const std::array<Ray, 3>& rays) {
  std::optional<Crossing> exit;
  for (int from = 2, to = 0; to < 3; from = to++) {
    const Vec3 edge = (face.corners[to] - face.corners[from]) * (face.is_reversed ? 1 : -1);
    const auto inside = [&](const Ray& ray) {
      return Dot(Cross(face.corners[from] - ray.origin, edge), ray.direction);
    };
    const auto crossing = ZeroOf(inside(rays[0]), inside(rays[1]), inside(rays[2]));
    if (crossing && (!exit || crossing->along < exit->along)) exit = crossing;
  }
  return exit;
}

std::optional<Crossing> MeetingOf(const Face& a, const Face& b, const std::array<Ray, 3>& rays) {
  const auto gap = [&](const Ray& ray) { return ray.DepthOfPlane(b) - ray.DepthOfPlane(a); };
  return ZeroOf(gap(rays[0]), gap(rays[1]), gap(rays[2]));
}

// Of the face's lowest corner.
double HeightOver(const Face& face, const Face& plane) {
  const auto height = [&](int i) { return Dot(plane.normal, face.corners[i] - plane.corners[0]); };
  return std::min({height(0), height(1), height(2)});
}

bool ShareVertex(const Face& a, const Face& b) {
  const auto is_of_b = [&](uint32_t i) {
    return i == b.indices[0] || i == b.indices[1] || i == b.indices[2];
  };
  return a.item == b.item && std::any_of(a.indices, a.indices + 3, is_of_b);
}

class Finder {
 public:
  Finder(const SeenPrimitives& seen, double crease_degrees)
      : seen_(seen),
        // So that rounding does not pick among the equal edges of a prism.
        crease_cosine_(crease_degrees < 179.9 ? CosDegrees(crease_degrees + 0.1) : -2),
        faces_(seen.list, seen.eye,
               seen.rays.pixel_growth > 0 ? Vec3{} : Widen(seen.rays.forward)) {}

  // Between each sample of the row, and those to its right and below it.
  void SearchRow(int y, Partings& partings) {
    constexpr int kRun = 8;
    const int width = seen_.ids.width;
    const uint32_t* row = seen_.ids.Row(y);
    const uint32_t* below = seen_.ids.Row(std::min(y + 1, seen_.ids.height - 1));
    const auto is_as = [&](int x, const uint32_t* others) {
      return std::memcmp(row + x, others + x, kRun * sizeof(*row)) == 0;
    };
    const auto search = [&](Sample first, Sample second) {
      if (AreParted(first, second)) partings.Add(first, second);
    };
    for (int start = 0; start < width; start += kRun) {
      if (start + kRun < width && is_as(start, row + 1) && is_as(start, below)) continue;
      for (int x = start; x < std::min(start + kRun, width); ++x) {
        if (x + 1 < width && row[x] != row[x + 1]) search({x, y}, {x + 1, y});
        if (row[x] != below[x]) search({x, y}, {x, y + 1});
      }
    }
  }

  // The line is an edge of the nearer face, or else of the other, or else they cut each other.
  Dash DashBetween(Sample first, Sample second) {
    const auto depth_at = [&](Sample s) { return DepthOf(faces_.Of(IdAt(s)), RayOf(s)); };
    if (IdAt(first) == 0 || (IdAt(second) != 0 && depth_at(second) < depth_at(first)))
      std::swap(first, second);
    const std::array rays = RaysOf(first, second);
    std::optional<Crossing> crossing = ExitFrom(faces_.Of(IdAt(first)), rays);
    if (!crossing && IdAt(second) != 0) {
      const auto [nearer, farther] = faces_.Of(IdAt(first), IdAt(second));
      if (const auto exit = ExitFrom(farther, RaysOf(second, first)))
        return DashAt(second, first, *exit);
      crossing = MeetingOf(nearer, farther, rays);
    }
    return DashAt(first, second, crossing.value_or(Crossing()));
  }

 private:
  enum class Between { kNothing, kObjects, kLine };

  [[nodiscard]] uint32_t IdAt(Sample s) const { return seen_.ids.At(s.x, s.y); }

  [[nodiscard]] Ray RayOf(Sample s) const {
    const auto at = [&](const ImageGradient& g) {
      return Widen(g.at_corner) + Widen(g.dx) * (s.x + 0.5) + Widen(g.dy) * (s.y + 0.5);
    };
    return {at(seen_.rays.origin), at(seen_.rays.direction)};
  }

  // For ZeroOf's values.
  [[nodiscard]] std::array<Ray, 3> RaysOf(Sample first, Sample second) const {
    return {RayOf(first), RayOf(second),
            RayOf({first.x + second.y - first.y, first.y + second.x - first.x})};
  }

  // Snapping lets a face that is edge on cover a sample whose ray meets its plane far away.
  [[nodiscard]] double DepthOf(const Face& face, const Ray& ray) const {
    const auto depth = [&](int i) { return Dot(face.corners[i], Widen(seen_.rays.forward)); };
    const auto [least, most] = std::minmax({depth(0), depth(1), depth(2)});
    return std::max(least, std::min(most, ray.DepthOfPlane(face)));
  }

  // Along one surface, each point lies on the same side of the other's plane: both below it where
  // the surface is convex. At a step, one is above and one below.
  [[nodiscard]] bool IsStep(const Face& a, Sample at_a, const Face& b, Sample at_b) const {
    // The least heights, in pixels. Only parallel faces tell a low step from roughness.
    constexpr double kBetweenParallel = 0.03;
    constexpr double kBetweenOthers = 0.35;
    constexpr double kParallelCosine = 0.99999;
    constexpr double kTiltByRounding = 0.003;

    const Ray ray_a = RayOf(at_a);
    const Ray ray_b = RayOf(at_b);
    const double depth_a = DepthOf(a, ray_a);
    const double depth_b = DepthOf(b, ray_b);
    const Vec3 chord = ray_b.At(depth_b) - ray_a.At(depth_a);
    const double over_a = Dot(a.normal, chord);
    const double under_b = Dot(b.normal, chord);
    const auto [low, high] = std::minmax({std::abs(over_a), std::abs(under_b)});
    const double sample =
        seen_.rays.pixel_width + std::min(depth_a, depth_b) * seen_.rays.pixel_growth;
    const double cosine = Dot(a.normal, b.normal);
    if (cosine < kRimCosine && high > kSamplesBehindRim * sample) return true;
    // A rounded lip turns towards the wall behind it, and stops short of it.
    if (high > sample && std::max(HeightOver(a, b), HeightOver(b, a)) > sample) return true;
    const double least =
        (cosine > kParallelCosine ? kBetweenParallel : kBetweenOthers) * sample * seen_.pixel_scale;
    return over_a * under_b > 0 && low > least && low > kTiltByRounding * Length(chord);
  }

  // The samples show different primitives.
  Between Compare(Sample first, Sample second) {
    if (IdAt(first) == 0 || IdAt(second) == 0) {
      const Face& only = faces_.Of(IdAt(first) + IdAt(second));
      return only.kind == Face::Kind::kStroke ? Between::kNothing : Between::kLine;
    }
    const auto [a, b] = faces_.Of(IdAt(first), IdAt(second));
    if (a.kind != Face::Kind::kTriangle || b.kind != Face::Kind::kTriangle)
      return Between::kNothing;
    const double cosine = Dot(a.normal, b.normal);
    if (cosine < crease_cosine_ && !IsRoundedOff(a, b, crease_cosine_)) return Between::kLine;
    if (cosine > kRimCosine && ShareVertex(a, b)) return Between::kNothing;
    if (IsStep(a, first, b, second)) return Between::kLine;
    return a.item->object_id == b.item->object_id ? Between::kNothing : Between::kObjects;
  }

  bool AreParted(Sample first, Sample second) {
    const Between between = Compare(first, second);
    if (between != Between::kObjects) return between == Between::kLine;
    // Objects that overlap in one plane take turns by rounding, and not at an edge.
    return ExitFrom(faces_.Of(IdAt(first)), RaysOf(first, second)) ||
           ExitFrom(faces_.Of(IdAt(second)), RaysOf(second, first));
  }

  static Dash DashAt(Sample first, Sample second, const Crossing& crossing) {
    const Sample step = {second.x - first.x, second.y - first.y};
    const auto point = [](double x, double y) {
      return Vec2f{static_cast<float>(x), static_cast<float>(y)};
    };
    const auto [along, lean] = crossing;
    const Vec2f middle = point(first.x + 0.5 + step.x * along, first.y + 0.5 + step.y * along);
    // The pairs of the other axis draw a line that leans further.
    if (!(std::abs(lean) <= 1.01)) return {middle, {0, 0}};
    return {middle, point((step.y + step.x * lean) / 2, (step.x + step.y * lean) / 2)};
  }

  const SeenPrimitives& seen_;
  double crease_cosine_;
  Faces faces_;
};

}  // namespace

void FindBoundaries(const SeenPrimitives& seen, double crease_degrees,
                    const std::function<void(const Dash&)>& take) {
  std::vector<std::optional<Finder>> finders(WorkerCount());
  const auto for_each_band = [&](const std::function<void(Finder&, int top, int end)>& visit) {
    constexpr int kBand = 32;
    ParallelForWorkers((seen.ids.height + kBand - 1) / kBand, [&](size_t band, size_t worker) {
      std::optional<Finder>& kept = finders[worker];
      Finder& finder = kept ? *kept : kept.emplace(seen, crease_degrees);
      const int top = static_cast<int>(band) * kBand;
      visit(finder, top, std::min(top + kBand, seen.ids.height));
    });
  };
  Partings partings(seen.ids.width, seen.ids.height);
  for_each_band([&](Finder& finder, int top, int end) {
    for (int y = top; y < end; ++y) {
      ThrowIfStopped();
      finder.SearchRow(y, partings);
    }
  });

  // A shorter line is a speck: a sample that sees through the crack of a T-junction, or a stretch
  // where the samples happen to step over a narrow fillet.
  constexpr double kLeastPixels = 4;
  const int least = static_cast<int>(
      std::clamp<double>(kLeastPixels * seen.pixel_scale, 9, Partings::kMostCounted));
  for_each_band([&](Finder& finder, int top, int end) {
    partings.ForEachOfLongLines(top, end, least, [&](Sample first, Sample second) {
      take(finder.DashBetween(first, second));
    });
  });
}

}  // namespace rasterd
