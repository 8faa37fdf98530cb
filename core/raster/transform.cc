#include "core/raster/transform.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/raster/transform.cc"
#include <hwy/foreach_target.h>

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

struct FloatMatrix {
  explicit FloatMatrix(const Mat4& m) {
    for (int i = 0; i < 16; ++i) entries[i] = static_cast<float>(m[i / 4][i % 4]);
  }
  std::array<float, 16> entries;
};

HWY_INLINE Floats Row(const float* row, const Floats3& p) {
  return Splat(row[0]) * p.x + Splat(row[1]) * p.y + Splat(row[2]) * p.z + Splat(row[3]);
}

HWY_INLINE Floats4 Apply(const FloatMatrix& matrix, const Floats3& p) {
  const float* m = matrix.entries.data();
  return {Row(m, p), Row(m + 4, p), Row(m + 8, p), Row(m + 12, p)};
}

// Three roundings and then a snap with ties to even, as GPUs do it.
HWY_INLINE Ints Snap(Floats normalized, int size, int bits) {
  const Floats half = Splat(static_cast<float>(size) / 2);
  const Floats pixels = normalized * half + half;
  const Ints steps = hn::NearestInt(pixels * Splat(static_cast<float>(1 << bits)));
  return hn::ShiftLeftSame(steps, kSubpixelBits - bits);
}

// The four fields of a ScreenVertex.
HWY_INLINE Floats4 ToScreen(const Viewport& viewport, const Floats4& clip, Ints flags) {
  const int bits = viewport.pipeline.subpixel_bits;
  const Ints x = Snap(clip.x / clip.w, viewport.width, bits);
  const Ints y = Snap(clip.y / clip.w, viewport.height, bits);
  return {FromBits(hn::ShiftLeft<ScreenVertex::kFlagBits>(x) | flags), FromBits(y), clip.z / clip.w,
          Splat(1.0F) / clip.w};
}

HWY_INLINE Ints Flag(FloatMask where, int32_t flag) {
  return hn::IfThenElseZero(ForInts(where), Splat(flag));
}

HWY_INLINE Ints OutsideFlags(const Viewport& viewport, const Floats4& clip) {
  const Floats minus_w = hn::Neg(clip.w);
  const Ints flags =
      Flag(clip.x < minus_w, ScreenVertex::kLeft) | Flag(clip.x > clip.w, ScreenVertex::kRight) |
      Flag(clip.y < minus_w, ScreenVertex::kAbove) | Flag(clip.y > clip.w, ScreenVertex::kBelow) |
      Flag(clip.z > Splat(kFarDepth), ScreenVertex::kFar);
  if (viewport.pipeline.near_clip) return flags | Flag(clip.z < minus_w, ScreenVertex::kNear);
  return hn::IfThenElseZero(ForInts(clip.w > Splat(0.0F)), flags);
}

// False for NaN, too.
HWY_INLINE FloatMask InsideGuardBand(const Viewport& viewport, const Floats4& clip) {
  const Floats side = Splat(viewport.guard) * clip.w;
  const FloatMask in_range = hn::And(clip.w > Splat(0x1p-100F), clip.w < Splat(0x1p100F));
  const FloatMask in_sides = hn::And(hn::Abs(clip.x) <= side, hn::Abs(clip.y) <= side);
  const FloatMask in_depth =
      hn::And(clip.z >= Splat(-viewport.near_guard) * clip.w, clip.z <= clip.w);
  return hn::And(in_range, hn::And(in_sides, in_depth));
}

}  // namespace

void TransformVertices(const Viewport& viewport, const Mat4& to_clip,
                       std::span<const Vec3f> positions, ScreenVertex* HWY_RESTRICT out) {
  const FloatMatrix matrix(to_clip);
  for (size_t i = 0; i < positions.size(); i += kLanes) {
    Floats3 p;
    hn::LoadInterleaved3(kF, &positions[i].x, p.x, p.y, p.z);
    Floats4 clip = Apply(matrix, p);
    Ints flags = OutsideFlags(viewport, clip);
    const FloatMask inside = InsideGuardBand(viewport, clip);
    if (!hn::AllTrue(kF, inside)) {
      const FloatMask finite =
          hn::And(hn::IsFinite(p.x), hn::And(hn::IsFinite(p.y), hn::IsFinite(p.z)));
      flags = flags | Flag(hn::Not(inside), ScreenVertex::kNeedsClip) |
              Flag(hn::Not(finite), ScreenVertex::kNonFinite);
      clip = {hn::IfThenElseZero(inside, clip.x), hn::IfThenElseZero(inside, clip.y),
              hn::IfThenElseZero(inside, clip.z), hn::IfThenElse(inside, clip.w, Splat(1.0F))};
    }
    const Floats4 screen = ToScreen(viewport, clip, flags);
    hn::StoreInterleaved4(screen.x, screen.y, screen.z, screen.w, kF,
                          reinterpret_cast<float*>(out + i));
  }
}

Vec4f ToClipSpace(const Mat4& to_clip, Vec3f position) {
  const Floats4 clip =
      Apply(FloatMatrix(to_clip), {Splat(position.x), Splat(position.y), Splat(position.z)});
  return {hn::GetLane(clip.x), hn::GetLane(clip.y), hn::GetLane(clip.z), hn::GetLane(clip.w)};
}

ScreenVertex Project(const Viewport& viewport, Vec4f clip) {
  const Floats4 screen =
      ToScreen(viewport, {Splat(clip.x), Splat(clip.y), Splat(clip.z), Splat(clip.w)}, Splat(0));
  return {hn::GetLane(BitsOf(screen.x)), hn::GetLane(BitsOf(screen.y)), hn::GetLane(screen.z),
          hn::GetLane(screen.w)};
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void TransformVertices(const Viewport& viewport, const Mat4& to_clip,
                       std::span<const Vec3f> positions, ScreenVertex* out) {
  RASTERD_DISPATCH(TransformVertices)(viewport, to_clip, positions, out);
}

Vec4f ToClipSpace(const Mat4& to_clip, Vec3f position) {
  return RASTERD_DISPATCH(ToClipSpace)(to_clip, position);
}

ScreenVertex Project(const Viewport& viewport, Vec4f clip) {
  return RASTERD_DISPATCH(Project)(viewport, clip);
}

}  // namespace rasterd
#endif
