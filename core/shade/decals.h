#pragma once
#include <cstdint>

#include "core/raster/draw_list.h"
#include "core/raster/primitive.h"
#include "core/raster/viewport.h"

namespace rasterd {

// Decides between two triangles in one plane, of which at least one is masked or blended. Their
// depths differ by snapping and rounding alone, so the depth test would show stripes of each.
class DecalRule {
 public:
  enum class Place : uint8_t { kByDepth, kOver, kUnder };

  // Rounding moves a point by no more than this share of its distance from the eye.
  static constexpr float kMostRounding = 0x1p-13F;

  // Both must outlive it.
  DecalRule(const DrawList& list, const Viewport& viewport);

  // How far snapping can part the depths of a triangle and another in its plane.
  [[nodiscard]] float Slack(const Primitive& triangle) const;
  // That with the rounding at one depth. Only what is this close needs PlaceOf.
  [[nodiscard]] float Tolerance(float depth, float slack) const {
    return slack + kMostRounding * Nearness(depth);
  }
  // For the same in lanes.
  [[nodiscard]] float FarOff() const { return far_off_; }
  [[nodiscard]] float NearnessSign() const { return nearness_sign_; }

  // Of a masked or blended primitive, where its depth is close to another's. Blended lies over
  // masked and that over opaque, and of two alike the smaller item lies on top.
  [[nodiscard]] Place PlaceOf(const Primitive& layered, const Primitive& other) const;

 private:
  // The change of depth for a change of distance by its own size.
  [[nodiscard]] float Nearness(float depth) const { return (depth - far_off_) * nearness_sign_; }
  [[nodiscard]] bool AreCoplanar(const Primitive& a, const Primitive& b) const;

  const DrawList& list_;
  float snapping_;           // how far that can part two triangles, in subpixels
  float far_off_ = 0;        // in perspective, the depth of what is infinitely far
  float nearness_sign_ = 0;  // 0 in an orthographic view
  float least_slack_ = 0;    // the rounding of an orthographic view
};

}  // namespace rasterd
