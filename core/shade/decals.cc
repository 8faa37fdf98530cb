#include "core/shade/decals.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace rasterd {
namespace {

// The rounding of a float, of the transform, and of a text file's six decimals.
constexpr double kLeastRounding = 0x1p-18;

int LayerOf(const Item& item) { return static_cast<int>(item.material->alpha_mode); }
static_assert(AlphaMode::kOpaque < AlphaMode::kMask && AlphaMode::kMask < AlphaMode::kBlend);

}  // namespace

DecalRule::DecalRule(const DrawList& list, const Viewport& viewport)
    : list_(list),
      // Each moves by up to half a step, and a thin one's slope is itself unsure. A grid as coarse
      // as a pixel is there to show its faults.
      snapping_(
          static_cast<float>(2 << std::min(4, kSubpixelBits - viewport.pipeline.subpixel_bits))) {
  const Mat4& m = viewport.camera_to_clip;
  if (m[3][2] != 0) {
    far_off_ = static_cast<float>(m[2][2] / m[3][2]);
    nearness_sign_ = m[2][3] < 0 ? -1 : 1;
  } else {
    const double height = 2 / (std::abs(m[1][0]) + std::abs(m[1][1]));
    least_slack_ = static_cast<float>(0x1p-21 * std::abs(m[2][3]) +
                                      2 * kLeastRounding * height * std::abs(m[2][2]));
  }
}

float DecalRule::Slack(const Primitive& triangle) const {
  const auto& [a, b, c] = triangle.corners;
  const auto slope = [&, to_b = b.depth - a.depth, to_c = c.depth - a.depth](int32_t of_b,
                                                                             int32_t of_c) {
    return std::abs(to_b * static_cast<float>(of_c) - to_c * static_cast<float>(of_b));
  };
  const float slopes = slope(b.y - a.y, c.y - a.y) + slope(b.X() - a.X(), c.X() - a.X());
  return snapping_ * slopes / std::abs(triangle.area) + least_slack_;
}

DecalRule::Place DecalRule::PlaceOf(const Primitive& layered, const Primitive& other) const {
  if (layered.Shape() != Topology::kTriangles || other.Shape() != Topology::kTriangles) {
    return Place::kByDepth;
  }
  const auto rank = [&](const Primitive& primitive) {
    return std::tuple(LayerOf(list_.items[primitive.item]), -list_.draws[primitive.item].size);
  };
  bool is_over = rank(layered) > rank(other);
  bool is_under = rank(layered) < rank(other);
  // A wall and its decal are one mesh if they share an atlas.
  if (layered.item == other.item) {
    is_over = 2 * std::abs(layered.area) < std::abs(other.area);
    is_under = 2 * std::abs(other.area) < std::abs(layered.area);
  }
  if (is_over == is_under || !AreCoplanar(layered, other)) return Place::kByDepth;
  return is_over ? Place::kOver : Place::kUnder;
}

// The corners of the smaller must lie in the plane of the larger, which is the better known.
bool DecalRule::AreCoplanar(const Primitive& a, const Primitive& b) const {
  const bool a_is_larger = std::abs(a.area) > std::abs(b.area);
  const Primitive& larger = a_is_larger ? a : b;
  const Primitive& smaller = a_is_larger ? b : a;
  const ScreenVertex& p0 = larger.corners[0];
  const ScreenVertex& p1 = larger.corners[1];
  const ScreenVertex& p2 = larger.corners[2];
  const auto area = static_cast<double>(TwiceArea(p0, p1, p2));
  const double slack = Slack(larger);
  // Close to a large mesh, its coordinates are rounded by more than their distance would be.
  const double reach = 0x1p-21 * std::max(list_.draws[a.item].size, list_.draws[b.item].size);
  return std::ranges::all_of(smaller.corners, [&](const ScreenVertex& corner) {
    const double w1 = static_cast<double>(TwiceArea(p0, corner, p2)) / area;
    const double w2 = static_cast<double>(TwiceArea(p0, p1, corner)) / area;
    const double w0 = 1 - w1 - w2;
    const double rounding =
        std::clamp(reach * corner.inverse_w, kLeastRounding, double{kMostRounding});
    // Outside its triangle, a plane's errors grow with the weights.
    const double growth = (1 + std::abs(w0) + std::abs(w1) + std::abs(w2)) / 2;
    return std::abs(w0 * p0.depth + w1 * p1.depth + w2 * p2.depth - corner.depth) <=
           growth * (slack + rounding * Nearness(corner.depth));
  });
}

}  // namespace rasterd
