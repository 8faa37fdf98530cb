// Finds a model's ground plane or backdrop: a separate, nearly flat, open sheet that is much wider
// than all the rest.
#include <algorithm>
#include <functional>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/marks/backdrop_probes.h"
#include "core/import/marks/searches.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

// Of each triangle, whether it counts. Only one side of a twin does, or it would close the sheet.
std::vector<bool> SingleSides(PlacedMeshes meshes, const JoinedTriangles& triangles) {
  constexpr Vec3 kAcrossNoUsualPlane = {0.31, 0.83, 0.47};
  std::vector<bool> counts;
  for (const PlacedMesh* placed : meshes) {
    ForEachIndex(placed->TriangleCount(), [&](size_t own) {
      const size_t t = counts.size();
      counts.push_back(triangles.IsProper(t) &&
                       !(Has(placed->marks.get(), own, FaceMarks::kTwin) &&
                         Dot(triangles.Normal(t), kAcrossNoUsualPlane) < 0));
    });
  }
  return counts;
}

// For each triangle that counts, the first of its shell. An edge joins triangles only if just two
// share it, so a box stays apart from the grid on whose lines it stands.
Buffer<uint32_t> FindShells(const JoinedTriangles& triangles, const std::vector<bool>& counts) {
  const Welded<IndexTriple> edges =
      Weld<IndexTriple>(triangles.corners.size(), [&](size_t corner, std::span<IndexTriple> keys) {
        for (IndexTriple& key : keys) {
          const uint32_t from = triangles.corners[corner];
          const uint32_t to = triangles.corners[JoinedTriangles::Turn(corner++, 1)];
          key = {std::min(from, to), std::max(from, to), 0};
        }
      });
  struct Sides {
    uint32_t count = 0;
    std::array<uint32_t, 2> triangles{};
  };
  std::vector<Sides> sides(edges.keys.size());
  ForEachIndex(edges.ids.size(), [&](size_t corner) {
    Sides& edge = sides[edges.ids[corner]];
    if (counts[corner / 3]) edge.triangles[edge.count++ % 2] = static_cast<uint32_t>(corner / 3);
  });
  Buffer<uint32_t> shells = IndicesInOrder(triangles.Count());
  const auto first_of = [&](uint32_t t) {
    while (shells[t] != t) t = shells[t] = shells[shells[t]];
    return t;
  };
  ForEachIndex(sides.size(), [&](size_t edge) {
    if (sides[edge].count != 2) return;
    const uint32_t a = first_of(sides[edge].triangles[0]);
    const uint32_t b = first_of(sides[edge].triangles[1]);
    shells[std::max(a, b)] = std::min(a, b);
  });
  ForEachIndex(shells.size(), [&](size_t t) { shells[t] = counts[t] ? shells[shells[t]] : kNone; });
  return shells;
}

// An interval along a direction.
struct Heights {
  double low = Bounds::kInfinity;
  double high = -Bounds::kInfinity;

  void Add(double height) {
    low = std::min(low, height);
    high = std::max(high, height);
  }
  [[nodiscard]] double Size() const { return high - low; }
};

struct Sheet {
  uint32_t shell;
  double width;  // of a square with its area
  Vec3 normal;
  Bounds box;
  Heights heights;  // along the normal
};

class BackdropFinder {
 public:
  // `unread` is round the rest of the model.
  BackdropFinder(PlacedMeshes meshes, const Bounds& unread, Vec3 up)
      : triangles_(meshes, SnapGrid(meshes)),
        shells_(FindShells(triangles_, SingleSides(meshes, triangles_))),
        unread_(unread),
        up_(up) {}

  // For each triangle, whether it is part of one. Empty if none is.
  [[nodiscard]] Buffer<uint8_t> Find() const {
    const std::vector<Sheet> sheets = WidestSheets();
    for (size_t count = 1; count <= sheets.size(); ++count) {
      if (AreBackdrops(std::span(sheets).first(count))) {
        return TrianglesOf(std::span(sheets).first(count));
      }
    }
    return {};
  }

 private:
  // Calls visit(point) for each corner of the shells that `wanted` accepts.
  template <class Wanted, class Visit>
  void ForEachCorner(const Wanted& wanted, const Visit& visit) const {
    ForEachIndex(triangles_.corners.size(), [&](size_t corner) {
      const uint32_t shell = shells_[corner / 3];
      if (shell != kNone && wanted(shell)) visit(triangles_.corners[corner]);
    });
  }

  static auto IsAmong(std::span<const Sheet> sheets) {
    return [=](uint32_t shell) { return std::ranges::count(sheets, shell, &Sheet::shell) > 0; };
  }

  // The shells that are open and nearly flat, from the widest.
  [[nodiscard]] std::vector<Sheet> WidestSheets() const {
    struct Sum {
      Vec3 normal = {0, 0, 0};
      double area = 0;
    };
    std::vector<Sum> sums(shells_.size());
    ForEachIndex(shells_.size(), [&](size_t t) {
      if (shells_[t] == kNone) return;
      const Vec3 normal = triangles_.Normal(t) / 2.0;
      sums[shells_[t]].normal += normal;
      sums[shells_[t]].area += Length(normal);
    });
    std::vector<Sheet> sheets;
    ForEachIndex(sums.size(), [&](size_t shell) {
      // The normals of a solid cancel, however thin it is.
      constexpr double kOpen = 0.9;
      const auto& [normal, area] = sums[shell];
      if (!(Length(normal) > kOpen * area)) return;
      const Sheet sheet = {static_cast<uint32_t>(shell), std::sqrt(area), Normalize(normal)};
      sheets.insert(std::ranges::upper_bound(sheets, sheet.width, std::greater(), &Sheet::width),
                    sheet);
      if (sheets.size() > kMostBackdrops) sheets.pop_back();
    });
    for (Sheet& sheet : sheets) {
      ForEachCorner(IsAmong({&sheet, 1}), [&](uint32_t point) {
        sheet.box.Add(triangles_.points[point]);
        sheet.heights.Add(Dot(triangles_.points[point], sheet.normal));
      });
    }
    std::erase_if(sheets, [](const Sheet& sheet) {
      return sheet.heights.Size() > kBackdropRelief * sheet.width;
    });
    return sheets;
  }

  // The width of an even slab whose area spreads as far as that of the other shells. A knife that
  // sticks out of a still life adds little to it.
  [[nodiscard]] double BulkWidthWithout(std::span<const Sheet> sheets, Vec3 near_middle) const {
    double area = 0;
    Vec3 sum = {0, 0, 0};
    Vec3 squares = {0, 0, 0};
    ForEachIndex(shells_.size(), [&](size_t t) {
      if (shells_[t] == kNone || IsAmong(sheets)(shells_[t])) return;
      const auto corner = [&](size_t k) {
        return triangles_.points[triangles_.corners[3 * t + k]] - near_middle;
      };
      const Vec3 a = corner(0);
      const Vec3 b = corner(1);
      const Vec3 c = corner(2);
      const double weight = Length(triangles_.Normal(t));
      area += weight;
      sum += (a + b + c) * (weight / 3);
      squares += (a * a + b * b + c * c + (a + b + c) * (a + b + c)) * (weight / 12);
    });
    const Vec3 variance = squares / area - (sum / area) * (sum / area);
    return std::sqrt(12 * std::max({variance.x, variance.y, variance.z}));
  }

  [[nodiscard]] bool IsLevel(const Sheet& sheet) const {
    return std::abs(Dot(sheet.normal, up_)) > 0.7;
  }

  // Whether the rest is a detail of the sheet: a table's foot, a door's knob or a poster's pin.
  // `heights` are the rest's, along the sheet's normal.
  [[nodiscard]] bool IsSubject(const Sheet& sheet, const Bounds& rest, Heights heights) const {
    if (IsLevel(sheet)) {
      const double over = Dot(sheet.normal, up_) > 0 ? heights.high - sheet.heights.high
                                                     : sheet.heights.low - heights.low;
      return over < heights.Size() / 10;
    }
    const double width = LongestSide(rest);
    const double gap = std::max(heights.low - sheet.heights.high, sheet.heights.low - heights.high);
    const bool stands_before = std::abs(Dot(rest.low - sheet.box.low, up_)) < width / 10;
    // A wide square is a ground, in a file whose up is not what it seems.
    const bool is_wide_square =
        sheet.width > 0.85 * LongestSide(sheet.box) && sheet.width > 8 * width;
    return gap < width / 10 && !stands_before && !is_wide_square;
  }

  [[nodiscard]] bool AreBackdrops(std::span<const Sheet> sheets) const {
    Bounds rest;
    std::array<Heights, kMostBackdrops> heights;
    size_t corners = 0;
    const auto add = [&](Vec3 point) {
      ++corners;
      rest.Add(point);
      for (size_t i = 0; i < sheets.size(); ++i) heights[i].Add(Dot(point, sheets[i].normal));
    };
    ForEachCorner(std::not_fn(IsAmong(sheets)), [&](uint32_t p) { add(triangles_.points[p]); });
    for (int corner = 0; corner < 8 && !unread_.IsEmpty(); ++corner) add(unread_.Corner(corner));
    const double width = LongestSide(rest);
    // A stray triangle is no subject.
    if (width == 0 || corners <= 3) return false;
    const bool has_ground =
        sheets.size() > 1 &&
        std::ranges::any_of(sheets, [&](const Sheet& sheet) { return IsLevel(sheet); });
    constexpr double kBulkWidths = 2.05;
    constexpr double kBulkOfCube = 1.3;
    const double bulk =
        unread_.IsEmpty() ? BulkWidthWithout(sheets, rest.Centre()) : kBulkOfCube * width;
    const double least_width = std::max(kBackdropWidths * width, kBulkWidths * bulk);
    for (size_t i = 0; i < sheets.size(); ++i) {
      // Relief that rivals what stands on it makes a terrain.
      constexpr double kMostRelief = 0.1;
      // A label on a card, or a second card, does not stand on it.
      constexpr double kLeastHeight = 0.02;
      const Sheet& sheet = sheets[i];
      if (sheet.width < least_width || sheet.heights.Size() > kMostRelief * width ||
          heights[i].Size() < kLeastHeight * width || !AreNear(sheet.box, rest, sheet.width / 2)) {
        return false;
      }
      if (!has_ground && IsSubject(sheet, rest, heights[i])) return false;
    }
    return true;
  }

  // With the other sides of twins.
  [[nodiscard]] Buffer<uint8_t> TrianglesOf(std::span<const Sheet> sheets) const {
    std::vector<bool> on_sheet(triangles_.points.size());
    ForEachCorner(IsAmong(sheets), [&](uint32_t point) { on_sheet[point] = true; });
    return MakeBuffer(shells_.size(), [&](size_t t) -> uint8_t {
      const uint32_t* corner = &triangles_.corners[3 * t];
      const bool chosen = shells_[t] == kNone
                              ? on_sheet[corner[0]] && on_sheet[corner[1]] && on_sheet[corner[2]]
                              : IsAmong(sheets)(shells_[t]);
      return chosen ? 1 : 0;
    });
  }

  JoinedTriangles triangles_;
  Buffer<uint32_t> shells_;
  Bounds unread_;
  Vec3 up_;
};

}  // namespace

void MarkBackdrops(PlacedMeshes meshes, Vec3 up) {
  constexpr size_t kMostInTile = 1 << 12;
  constexpr size_t kMostInTiles = 1 << 17;
  constexpr size_t kMostRead = 1 << 22;
  // A narrow mesh can only be a tile of a backdrop, and a tile is simple.
  const double width = LongestSide(BoxAround(meshes));
  std::vector<PlacedMesh*> read;
  size_t triangles = 0;
  Bounds unread;
  for (PlacedMesh* placed : meshes) {
    const size_t count = placed->TriangleCount();
    const bool is_wide = !placed->box.IsEmpty() && !IsNarrow(placed->box, width);
    if (count > 0 && (is_wide || (count <= kMostInTile && triangles <= kMostInTiles))) {
      read.push_back(placed);
      triangles += count;
    } else {
      unread.Add(placed->box);
    }
  }
  if (read.empty() || triangles > kMostRead || !MayHaveBackdrop(meshes)) return;
  const Buffer<uint8_t> chosen = BackdropFinder(read, unread, up).Find();
  if (!chosen.empty()) MarkJoined(read, chosen, FaceMarks::kBackdrop);
}

}  // namespace rasterd
