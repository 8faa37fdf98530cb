#include "core/mesh/triangulate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/flat_polygon.h"

// Ear clipping (Meisters, "Polygons have ears", 1975). Only a corner that is not convex can spoil
// an ear, and those are kept in a tree of boxes.
namespace rasterd {
namespace {

using flat::Point;
using flat::Projection;
using flat::Turn;

bool FanFits(std::span<const Vec3f> corners, const Projection& project) {
  const Point first = project(corners[0]);
  for (size_t i = 2; i < corners.size(); ++i) {
    if (Turn(first, project(corners[i - 1]), project(corners[i])) < 0) return false;
  }
  return true;
}

class EarClipper {
 public:
  EarClipper(std::span<const Vec3f> corners, const Projection& project, std::span<uint32_t> out)
      : out_(out.data()), left_(corners.size()), steps_(kStepsPerCorner * std::ssize(corners)) {
    const auto count = static_cast<uint32_t>(corners.size());
    ring_.reserve(count);

    for (uint32_t i = 0; i < count; ++i) {
      check_.Step();
      ring_.push_back({project(corners[i]), (i + count - 1) % count, (i + 1) % count});
    }
    for (uint32_t i = 0; i < count; ++i) {
      check_.Step();
      if (TurnAt(i) <= 0) tree_.push_back({i});
    }
    BuildTree(tree_);
  }

  void Run() {
    uint32_t corner = 0;
    size_t misses = 0;
    while (left_ > 2) {
      // A polygon that crosses itself may have no ear; then any convex corner goes, then any.
      const bool forced = left_ == 3 || steps_ < 0 || misses > 2 * left_;
      const uint32_t next = ring_[corner].next;
      --steps_;
      ThrowIfStopped();
      if (forced || (misses > left_ ? TurnAt(corner) > 0 : IsEar(corner))) {
        Clip(corner);
        misses = 0;
        corner = ring_[next].next;  // going on past the neighbour avoids fans of slivers
      } else {
        ++misses;
        corner = next;
      }
    }
  }

 private:
  // Far more than real outlines need. It bounds the time that any polygon takes.
  static constexpr int64_t kStepsPerCorner = 4000;

  struct Corner {
    Point point;
    uint32_t previous;
    uint32_t next;
    bool clipped = false;
  };

  // The middle entry of a range is its root, with the box of the whole range.
  struct Entry {
    uint32_t corner;
    Point low{};
    Point high{};
    bool spent = false;  // no corner of the range can spoil an ear any more
  };

  struct Ear {
    std::array<Point, 3> points;
    Point low;
    Point high;
  };

  [[nodiscard]] double TurnAt(uint32_t index) const {
    const Corner& corner = ring_[index];
    return Turn(ring_[corner.previous].point, corner.point, ring_[corner.next].point);
  }

  void BuildTree(std::span<Entry> range) {
    if (range.empty()) return;
    check_.Step();
    Point low = ring_[range[0].corner].point;
    Point high = low;
    for (const Entry& entry : range) {
      const Point p = ring_[entry.corner].point;
      low = {std::min(low.x, p.x), std::min(low.y, p.y)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y)};
    }

    const bool wide = high.x - low.x > high.y - low.y;
    const size_t middle = range.size() / 2;
    std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {}, [&](const Entry& e) {
      check_.Step();
      return std::pair(wide ? ring_[e.corner].point.x : ring_[e.corner].point.y, e.corner);
    });
    range[middle].low = low;
    range[middle].high = high;
    BuildTree(range.first(middle));
    BuildTree(range.subspan(middle + 1));
  }

  static bool Reaches(const Ear& ear, Point low, Point high) {
    if (low.x > ear.high.x || low.y > ear.high.y || high.x < ear.low.x || high.y < ear.low.y) {
      return false;
    }
    for (size_t side = 0; side < 3; ++side) {
      const Point from = ear.points[side];
      const Point to = ear.points[(side + 1) % 3];
      const Point innermost = {to.y > from.y ? low.x : high.x, to.x > from.x ? high.y : low.y};
      if (Turn(from, to, innermost) < 0) return false;
    }
    return true;
  }

  static bool IsSpent(std::span<const Entry> range) {
    return range.empty() || range[range.size() / 2].spent;
  }

  bool IsSpoiled(const Ear& ear, std::span<Entry> range) {
    if (IsSpent(range)) return false;
    --steps_;
    const size_t middle = range.size() / 2;
    Entry& root = range[middle];
    if (!Reaches(ear, root.low, root.high)) return false;
    const Point point = ring_[root.corner].point;
    const bool live = !ring_[root.corner].clipped && TurnAt(root.corner) <= 0;
    // The far side of a bridge repeats the ear's own corners, and does not spoil it.
    if (live && Reaches(ear, point, point) && std::ranges::count(ear.points, point) == 0) {
      return true;
    }
    const std::span<Entry> before = range.first(middle);
    const std::span<Entry> after = range.subspan(middle + 1);
    if (IsSpoiled(ear, before) || IsSpoiled(ear, after)) return true;
    root.spent = !live && IsSpent(before) && IsSpent(after);
    return false;
  }

  bool IsEar(uint32_t index) {
    const Point a = ring_[ring_[index].previous].point;
    const Point b = ring_[index].point;
    const Point c = ring_[ring_[index].next].point;
    const double turn = Turn(a, b, c);
    if (turn <= 0) return turn == 0;  // a repeated corner, a spike or a straight run covers nothing
    const Ear ear = {{a, b, c},
                     {std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y})},
                     {std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y})}};
    return !IsSpoiled(ear, tree_);
  }

  void Clip(uint32_t index) {
    Corner& corner = ring_[index];
    *out_++ = corner.previous;
    *out_++ = index;
    *out_++ = corner.next;
    ring_[corner.previous].next = corner.next;
    ring_[corner.next].previous = corner.previous;
    corner.clipped = true;
    --left_;
  }

  std::vector<Corner> ring_;
  std::vector<Entry> tree_;
  uint32_t* out_;
  size_t left_;
  int64_t steps_;
  StopCheck check_;
};

void WriteFan(uint32_t hub, uint32_t count, uint32_t* triangles) {
  for (uint32_t i = 2; i < count; ++i) {
    *triangles++ = hub;
    *triangles++ = hub + i - 1;
    *triangles++ = hub + i == count ? 0 : hub + i;
  }
}

}  // namespace

void TriangulatePolygon(std::span<const Vec3f> corners, std::span<uint32_t> triangles) {
  const auto count = static_cast<uint32_t>(corners.size());
  const Projection project(corners);
  if (!project.HasArea() || FanFits(corners, project)) {
    WriteFan(0, count, triangles.data());
  } else if (count == 4) {
    WriteFan(1, count, triangles.data());
  } else {
    EarClipper(corners, project, triangles).Run();
  }
}

}  // namespace rasterd
