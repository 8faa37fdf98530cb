#include "core/import/threemf/ledges.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/base/stopping.h"
#include "core/math/bounds.h"

// A sweep up the Y axis, in bands within which no edges end or cross. The gap between two
// neighbouring edges is one trapezoid for as long as they stay neighbours.
namespace rasterd {
namespace {

using Layers = std::array<Contours, 2>;  // the lower one first

struct Edge {
  [[nodiscard]] double XAt(double y) const {
    return y == high.y ? high.x : low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y));
  }

  SlicePoint low;
  SlicePoint high;
  int winding;  // that it adds to its right
  size_t layer;
  double order = 0;  // its x in the middle of the band
  // The trapezoid that is open to its right.
  const Edge* partner = nullptr;
  double since = 0;
  bool faces_up = false;
};

std::vector<Edge> EdgesOf(const Layers& layers) {
  std::vector<Edge> edges;
  for (size_t layer = 0; layer < 2; ++layer) {
    for (const std::vector<SlicePoint>& polygon : layers[layer]) {
      ForEachIndex(polygon.size(), [&](size_t i) {
        const SlicePoint from = polygon[i];
        const SlicePoint to = polygon[(i + 1) % polygon.size()];
        if (from.y < to.y) edges.push_back({from, to, -1, layer});
        if (from.y > to.y) edges.push_back({to, from, 1, layer});
      });
    }
  }
  return edges;
}

class Sweep {
 public:
  Sweep(std::vector<Edge> edges, double tolerance, std::vector<Ledge>& ledges)
      : edges_(std::move(edges)), tolerance_(tolerance), ledges_(ledges) {
    std::ranges::stable_sort(edges_, {}, [&](const Edge& edge) {
      check_.Step();
      return edge.low.y;
    });
  }

  void Run() {
    double y = 0;
    for (size_t next = 0; next < edges_.size() || !active_.empty();) {
      if (active_.empty()) y = edges_[next].low.y;
      while (next < edges_.size() && edges_[next].low.y <= y) active_.push_back(&edges_[next++]);
      double top = next < edges_.size() ? edges_[next].low.y : Bounds::kInfinity;
      for (const Edge* edge : active_) top = std::min(top, edge->high.y);
      top = OrderBand(y, top);
      Pair(y);
      y = top;
      std::erase_if(active_, [&](Edge* edge) {
        if (edge->high.y <= y) Close(*edge, y);
        return edge->high.y <= y;
      });
    }
  }

 private:
  // Sorts the edges for a band, and returns its top: lower than asked for if two of them cross.
  double OrderBand(double bottom, double top) {
    for (double asked = Bounds::kInfinity; top < asked;) {
      asked = top;
      for (Edge* edge : active_) edge->order = edge->XAt((bottom + asked) / 2);
      // They are nearly in order already.
      for (size_t i = 1; i < active_.size(); ++i) {
        check_.Step();
        for (size_t j = i; j > 0 && active_[j]->order < active_[j - 1]->order; --j) {
          check_.Step();
          std::swap(active_[j], active_[j - 1]);
        }
      }
      for (size_t i = 1; i < active_.size(); ++i) {
        const double first = active_[i]->XAt(bottom) - active_[i - 1]->XAt(bottom);
        const double last = active_[i]->XAt(asked) - active_[i - 1]->XAt(asked);
        if (std::min(first, last) >= -tolerance_ || std::max(first, last) <= 0) continue;
        const double crossing = bottom + (asked - bottom) * (first / (first - last));
        if (crossing > bottom + tolerance_ && crossing < asked - tolerance_) {
          top = std::min(top, crossing);
        }
      }
    }
    return top;
  }

  void Pair(double y) {
    std::array<int, 2> windings{};
    for (size_t i = 0; i < active_.size(); ++i) {
      Edge& edge = *active_[i];
      windings[edge.layer] += edge.winding;
      const bool faces_up = windings[0] > 0;
      const bool is_ledge = faces_up != (windings[1] > 0) && i + 1 < active_.size() &&
                            active_[i + 1]->order - edge.order > tolerance_;
      const Edge* partner = is_ledge ? active_[i + 1] : nullptr;
      if (partner == edge.partner && faces_up == edge.faces_up) continue;
      Close(edge, y);
      edge.partner = partner;
      edge.since = y;
      edge.faces_up = faces_up;
    }
  }

  void Close(const Edge& left, double y) {
    if (left.partner == nullptr) return;
    const auto at = [](const Edge& edge, double level) {
      return SlicePoint{edge.XAt(level), level};
    };
    ledges_.push_back(
        {{at(left, left.since), at(*left.partner, left.since), at(*left.partner, y), at(left, y)},
         left.faces_up});
  }

  std::vector<Edge> edges_;
  std::vector<Edge*> active_;
  double tolerance_;
  std::vector<Ledge>& ledges_;
  StopCheck check_;
};

// What lies left of `x` if `way` is -1, or right of it if that is 1, with the same windings.
Contours OneSideOf(const Contours& outline, double x, double way) {
  Contours side;
  for (const std::vector<SlicePoint>& polygon : outline) {
    std::vector<SlicePoint> kept;
    ForEachIndex(polygon.size(), [&](size_t i) {
      const SlicePoint a = polygon[i];
      const SlicePoint b = polygon[(i + 1) % polygon.size()];
      if ((a.x - x) * way >= 0) kept.push_back(a);
      if (std::min(a.x, b.x) < x && std::max(a.x, b.x) > x) {
        kept.push_back({x, a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x))});
      }
    });
    if (kept.size() > 2) side.push_back(std::move(kept));
  }
  return side;
}

// A band costs as much as it has edges, so a wide and intricate outline is swept in strips. That
// stops where halving one no longer makes it much smaller than `edges_before`.
void AddLedges(const Layers& layers, size_t edges_before, std::vector<Ledge>& ledges) {
  ThrowIfStopped();
  std::vector<Edge> edges = EdgesOf(layers);
  if (edges.empty()) return;
  Bounds box;
  double rise = 0;
  for (const Edge& edge : edges) {
    box.Add(Vec3{edge.low.x, edge.low.y, 0});
    box.Add(Vec3{edge.high.x, edge.high.y, 0});
    rise += edge.high.y - edge.low.y;
  }
  constexpr double kMostEdgesInABand = 24;
  const size_t count = edges.size();
  if (rise <= kMostEdgesInABand * box.Size().y || count / 3 > edges_before / 4) {
    constexpr double kPrecision = 1e-9;
    return Sweep(std::move(edges), kPrecision * Length(box.Size()), ledges).Run();
  }
  edges = std::vector<Edge>();
  const double x = box.Centre().x;
  for (const double way : {-1, 1}) {
    AddLedges({OneSideOf(layers[0], x, way), OneSideOf(layers[1], x, way)}, count, ledges);
  }
}

}  // namespace

std::vector<Ledge> LedgesBetween(const Contours& lower, const Contours& upper) {
  std::vector<Ledge> ledges;
  AddLedges({lower, upper}, SIZE_MAX, ledges);
  return ledges;
}

}  // namespace rasterd
