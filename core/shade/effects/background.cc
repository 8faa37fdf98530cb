#include "core/shade/effects/background.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/shade/texture_filter.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/effects/background.cc"
#include <hwy/foreach_target.h>

#include "core/shade/effects/pixels-inl.h"
#include "core/shade/pbr/tone_map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Up to kRunLength pixels of one row.
struct Span {
  int x, y, count;

  [[nodiscard]] HWY_INLINE Floats X(int i) const { return CentresFrom(x + i); }
  [[nodiscard]] HWY_INLINE Floats Y() const { return Splat(static_cast<float>(y) + 0.5F); }
};

// Sets `u` and `v` to where the span's pixels lie in the finished picture.
void PlaceInPicture(const BeforeLens* before, const Span& span, RunUvs& uvs) {
  for (int i = 0; i < span.count; i += kLanes) {
    Store(span.X(i), &uvs.u[i]);
    Store(span.Y(), &uvs.v[i]);
  }
  if (before == nullptr) return;
  const PinholeGrid& grid = before->grid;
  std::array<Vec3, kRunLength> places;
  for (int i = 0; i < span.count; ++i) {
    places[i] = {grid.left + uvs.u[i] / grid.scale, grid.top + uvs.v[i] / grid.scale, 0};
  }
  before->lens.BendPlaces(std::span(places).first(span.count));
  for (int i = 0; i < span.count; ++i) {
    uvs.u[i] = static_cast<float>(places[i].x);
    uvs.v[i] = static_cast<float>(places[i].y);
  }
}

// The photo is centred, and scaled until it covers the picture.
void FindPhoto(const Backdrop& background, const Image<Rgba8>& image, const Span& span,
               RunColors& out) {
  const std::shared_ptr<const Texture>& photo = background.scene.background_image;
  const BeforeLens* before = background.before_lens;
  const int width = before != nullptr ? before->lens.width : image.width;
  const int height = before != nullptr ? before->lens.height : image.height;
  const double scale = std::max(1.0 * width / photo->width, 1.0 * height / photo->height);
  const Floats du = Splat(static_cast<float>(1 / (scale * photo->width)));
  const Floats dv = Splat(static_cast<float>(1 / (scale * photo->height)));
  const auto place = [](Floats pixel, int side, Floats step) HWY_ATTR {
    return (pixel - Splat(static_cast<float>(side) / 2)) * step + Splat(0.5F);
  };
  RunUvs uvs;
  PlaceInPicture(before, span, uvs);
  for (int i = 0; i < span.count; i += kLanes) {
    Store(place(Load(&uvs.u[i]), width, du), &uvs.u[i]);
    Store(place(Load(&uvs.v[i]), height, dv), &uvs.v[i]);
    Store(du, &uvs.du_dx[i]);
    Store(dv, &uvs.dv_dy[i]);
    Store(Splat(0.0F), &uvs.dv_dx[i]);
    Store(Splat(0.0F), &uvs.du_dy[i]);
  }
  const TextureMap map = {.texture = photo, .sampler = {Wrap::kClamp, Wrap::kClamp}};
  Footprints footprints;
  Lanes<int32_t> texels;
  rasterd::FindFootprints(map, Filter::kAuto, uvs, span.count, footprints);
  rasterd::FilterTexels(map, footprints, span.count, texels);
  for (int i = 0; i < span.count; i += kLanes) {
    const Floats alpha = AlphaOf(Load(&texels[i]));
    Store(DecodeSrgb(Load(&texels[i])) * alpha, out.rgb, i);
    Store(alpha, &out.alpha[i]);
  }
}

// With premultiplied alpha.
void FindColors(const Backdrop& background, const Image<Rgba8>& image, const Span& span,
                RunColors& out) {
  const Scene& scene = background.scene;
  if (scene.background_image) return FindPhoto(background, image, span, out);
  const Color color = ShowsEnvironment(scene) ? kWhite : scene.background;
  for (int i = 0; i < span.count; i += kLanes) {
    Store(Splat(Vec3f{color.r, color.g, color.b} * color.a), out.rgb, i);
    Store(Splat(color.a), &out.alpha[i]);
  }
  if (!ShowsEnvironment(scene)) return;
  Lanes3 directions;
  for (int i = 0; i < span.count; i += kLanes) {
    Store(Normalize(At(background.pbr.rays.direction, span.X(i), span.Y())), directions, i);
  }
  rasterd::FindSurroundings(background.pbr.environment, directions, span.count, out.rgb);
  MapTones(scene.look, span.count, out.rgb);
}

// `u` and `v` run from -0.5 to 0.5 across the ground's square.
HWY_INLINE Floats DarknessAt(const Image<float>& darkness, Floats u, Floats v) {
  const auto side = static_cast<float>(darkness.width);
  const auto texels = [&](Floats t) HWY_ATTR {
    return Clamp((t + Splat(0.5F)) * Splat(side) - Splat(0.5F), 0, side - 2);
  };
  const Floats x = texels(u);
  const Floats y = texels(v);
  std::array<int32_t, kLanes> indices;
  Store(RoundToInts(hn::Floor(y) * Splat(side) + hn::Floor(x)), indices.data());
  const auto along_row = [&](int row) HWY_ATTR {
    const Floats4 pair = LoadRows([&](int lane) { return darkness.Row(row) + indices[lane]; });
    return Mix(pair.x, pair.y, x - hn::Floor(x));
  };
  return Saturate(Mix(along_row(0), along_row(1), y - hn::Floor(y)));
}

void AddShadow(const Backdrop& background, const Span& span, RunColors& colors) {
  // The shadow fades out over this share of the image, so that the frame cuts no edge into it.
  constexpr float kFade = 0.05F;
  const Crop& crop = background.pbr.crop;
  const auto inside = [&](Floats pixels, float corner, int size) HWY_ATTR {
    const Floats place = pixels * Splat(crop.scale) + Splat(corner);
    const auto extent = static_cast<float>(size);
    return Smooth(Saturate(hn::Min(place, Splat(extent) - place) * Splat(1 / (kFade * extent))));
  };
  const Ground& ground = background.shadow->ground;
  const Rays& rays = background.pbr.rays;
  const std::array axes = {Narrow(ground.right), Narrow(ground.up), Narrow(-ground.front)};
  const Floats3 centre = Splat(Narrow(ground.centre - background.eye));
  const Floats per_side = Splat(static_cast<float>(1 / ground.side));
  for (int i = 0; i < span.count; i += kLanes) {
    // Meet each pixel's ray with the ground, in the ground's axes.
    const Floats3 from = Times(axes, At(rays.origin, span.X(i), span.Y()) - centre) * per_side;
    const Floats3 along = Times(axes, At(rays.direction, span.X(i), span.Y()));
    const Floats3 hit = from - along * (from.y / along.y);
    // An orthographic camera has no place of its own to be above the ground.
    const FloatMask from_above =
        hn::And(along.y<Splat(0.0F), from.y> Splat(rays.pixel_growth > 0 ? 0 : -HUGE_VALF));
    const FloatMask on_square =
        hn::And(from_above, hn::And(hn::Abs(hit.x) < Splat(0.5F), hn::Abs(hit.z) < Splat(0.5F)));
    if (hn::AllFalse(kF, on_square)) continue;

    // Lay black over the background, as much as the shadow is dark there.
    const Floats darkness =
        hn::IfThenElseZero(on_square, DarknessAt(background.shadow->darkness, hit.x, hit.z) *
                                          inside(span.X(i), crop.corner.x, crop.whole_width) *
                                          inside(span.Y(), crop.corner.y, crop.whole_height));
    Store(Load(colors.rgb, i) * OneMinus(darkness), colors.rgb, i);
    Store(Mix(Load(&colors.alpha[i]), Splat(1.0F), darkness), &colors.alpha[i]);
  }
}

}  // namespace

void PaintRow(const Backdrop& background, int y, Image<Rgba8>& image) {
  for (int x = 0; x < image.width; x += kRunLength) {
    const Span span = {x, y, std::min(kRunLength, image.width - x)};
    RunColors behind;
    FindColors(background, image, span, behind);
    if (background.shadow != nullptr) AddShadow(background, span, behind);
    ChangePixels(&image.At(x, y), span.count, [&](Ints pixels, int i) HWY_ATTR {
      return LayOver(DecodeSrgb(pixels), AlphaOf(pixels), Load(behind.rgb, i),
                     Load(&behind.alpha[i]));
    });
  }
}

void PremultiplyRow(int y, Image<Rgba8>& image) {
  for (int x = 0; x < image.width; x += kRunLength) {
    const int count = std::min(kRunLength, image.width - x);
    ChangePixels(&image.At(x, y), count, [](Ints pixels, int /*i*/) HWY_ATTR {
      return EncodeSrgb(Clamp(DecodeSrgb(pixels) * AlphaOf(pixels), 0, 1)) |
             (pixels & Splat(~0xFFFFFF));
    });
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void PaintBackground(const Backdrop& background, Image<Rgba8>& image) {
  ParallelFor(image.height, [&](size_t y) {
    RASTERD_DISPATCH(PaintRow)(background, static_cast<int>(y), image);
  });
}

void Premultiply(Image<Rgba8>& image) {
  ParallelFor(image.height, [&](size_t y) {
    RASTERD_DISPATCH(PremultiplyRow)(static_cast<int>(y), image);
  });
}

}  // namespace rasterd
#endif
