#include "core/shade/pbr/transmission.h"

#include <algorithm>

#include "core/math/portable.h"
#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/texture_filter.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/transmission.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"
#include "core/shade/pbr/tone_map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// The way of each fragment's ray through the volume.
struct Passage {
  Lanes3 directions;
  Lanes<float> lengths;
  Lanes<float> roughness;  // less where the index of refraction is near 1
};

// From each fragment's mesh to the world.
void FindScales(const ShadeInputs& in, Lanes<float>& out) {
  const Item* last = nullptr;
  double scale = 0;
  out.fill(0);
  for (int i = 0; i < in.run.count; ++i) {
    if (in.run.slots[i] == kEmptySlot) continue;
    const Item& item =
        in.frame.list.items[in.items != nullptr ? (*in.items)[i]
                                                : in.tile.primitives[in.run.slots[i]]->item];
    if (&item != std::exchange(last, &item)) {
      const auto along = [&](Vec3 axis) {
        return Length(TransformDirection(item.transform, axis));
      };
      scale = (along({1, 0, 0}) + along({0, 1, 0}) + along({0, 0, 1})) / 3;
    }
    out[i] = static_cast<float>(scale);
  }
}

// A thin wall does not bend the ray.
void FindPassage(const ShadeInputs& in, const RunMaterial& values, const GlassRun& glass,
                 Passage& out) {
  const Material& material = *in.surface.material;
  const float ior = std::max(material.ior, 1.0F);
  const Floats ratio = Splat(material.thickness > 0 ? 1 / ior : 1.0F);
  FindScales(in, out.lengths);
  for (int i = 0; i < in.run.count; i += kLanes) {
    const Floats3 normal = Load(values.normal, i);
    const Floats3 to_eye = Load(glass.to_eye, i);
    const Floats cosine = Saturate(Dot(normal, to_eye));

    // Snell's law.
    const Floats inside = hn::Sqrt(OneMinus(ratio * ratio * OneMinus(cosine * cosine)));
    Store(Normalize(normal * (ratio * cosine - inside) - to_eye * ratio), out.directions, i);
    Store(Load(&out.lengths[i]) * Load(&values.thickness[i]), &out.lengths[i]);
    Store(Load(&values.roughness[i]) * Splat(std::min(2 * ior - 2, 1.0F)), &out.roughness[i]);
  }
}

// The backdrop around where each ray leaves the volume. Four taps hide the mip levels' squares.
void SampleBackdrop(const ShadeInputs& in, const GlassRun& glass, const Passage& passage,
                    RunColors& out) {
  constexpr std::array<Vec2f, 4> kTaps = {
      {{0.25F, 0.55F}, {-0.55F, 0.25F}, {-0.25F, -0.55F}, {0.55F, -0.25F}}};
  const PbrFrame& pbr = *in.frame.pbr;
  const int count = in.run.count;
  const auto width = static_cast<float>(pbr.backdrop.texture->width);
  const auto height = static_cast<float>(pbr.backdrop.texture->height);
  const auto clip = [&](const Floats3& p, int row) HWY_ATTR {
    const auto& m = pbr.to_backdrop[row];
    return Dot(p, Splat(Narrow({m[0], m[1], m[2]}))) + Splat(static_cast<float>(m[3]));
  };
  Lanes<float> u;
  Lanes<float> v;
  RunUvs taps;
  for (int i = 0; i < count; i += kLanes) {
    // Project the point where the ray leaves into the image.
    const Floats3 exit =
        Load(glass.positions, i) + Load(passage.directions, i) * Load(&passage.lengths[i]);
    const Floats scale = Splat(0.5F) / clip(exit, 3);
    Store(clip(exit, 0) * scale + Splat(0.5F), &u[i]);
    Store(clip(exit, 1) * scale + Splat(0.5F), &v[i]);
    // The lobe's width grows with alpha, and as a share of the image, so size changes no look.
    const Floats roughness = Load(&passage.roughness[i]);
    const Floats pixels = roughness * roughness * Splat(0.2F * std::sqrt(width * height));
    Store(pixels / Splat(width), &taps.du_dx[i]);
    Store(pixels / Splat(height), &taps.dv_dy[i]);
    Store(Splat(0.0F), &taps.du_dy[i]);
    Store(Splat(0.0F), &taps.dv_dx[i]);
    Store(Grey(Splat(0.0F)), out.rgb, i);
    Store(Splat(0.0F), &out.alpha[i]);
  }

  // Average the taps, each of which is filtered at that width.
  for (const Vec2f tap : kTaps) {
    for (int i = 0; i < count; i += kLanes) {
      Store(Load(&u[i]) + Load(&taps.du_dx[i]) * Splat(tap.x), &taps.u[i]);
      Store(Load(&v[i]) + Load(&taps.dv_dy[i]) * Splat(tap.y), &taps.v[i]);
    }
    Footprints footprints;
    Lanes<int32_t> texels;
    rasterd::FindFootprints(pbr.backdrop, Filter::kAuto, taps, count, footprints);
    rasterd::FilterTexels(pbr.backdrop, footprints, count, texels);
    for (int i = 0; i < count; i += kLanes) {
      const Ints texel = Load(&texels[i]);
      Store(Load(out.rgb, i) + DecodeSrgb(texel) * Splat(0.25F), out.rgb, i);
      Store(Load(&out.alpha[i]) + CodeOf<3>(texel) / Splat(4 * 255.0F), &out.alpha[i]);
    }
  }
}

// The environment through the glass. The far side bends the ray as much again, as a ball would.
void FindSurroundingsBehind(const ShadeInputs& in, const GlassRun& glass, const Passage& passage,
                            Lanes3& out) {
  const int count = in.run.count;
  Lanes3 directions;
  for (int i = 0; i < count; i += kLanes) {
    const Floats3 inside = Load(passage.directions, i);
    const Floats3 to_eye = Load(glass.to_eye, i);
    Store(to_eye - inside * (Splat(2.0F) * Dot(inside, to_eye)), directions, i);
  }
  const Environment& environment = in.frame.pbr->environment;
  rasterd::FindRadiance(environment, in.frame.lights.ambient, directions, passage.roughness, count,
                        out);
  Look look = {.exposure = in.frame.scene.look.exposure, .tone_map = in.frame.scene.look.tone_map};
  look.exposure *= BacklightOf(environment);
  MapTones(look, count, out);
}

HWY_INLINE Floats3 ShareLeft(Vec3f absorption, Floats length) {
  const Floats3 powers = Splat(absorption) * length;
  return {Exp2(powers.x), Exp2(powers.y), Exp2(powers.z)};
}

}  // namespace

void Absorb(const ShadeInputs& in, const Lanes<float>& thickness, Lanes3& light) {
  Lanes<float> scales;
  FindScales(in, scales);
  const Vec3f absorption = Absorption(*in.surface.material);
  for (int i = 0; i < in.run.count; i += kLanes) {
    Store(Load(light, i) * ShareLeft(absorption, Load(&scales[i]) * Load(&thickness[i])), light, i);
  }
}

void AddTransmitted(const ShadeInputs& in, const RunMaterial& values, const GlassRun& glass,
                    RunColors& colors) {
  const int count = in.run.count;
  Passage passage;
  RunColors backdrop;
  Lanes3 surroundings;
  FindPassage(in, values, glass, passage);
  SampleBackdrop(in, glass, passage, backdrop);
  FindSurroundingsBehind(in, glass, passage, surroundings);
  const Vec3f absorption = Absorption(*in.surface.material);
  for (int i = 0; i < count; i += kLanes) {
    const Floats3 through =
        Clamp(Load(glass.through, i) * ShareLeft(absorption, Load(&passage.lengths[i])), 0, 1);
    const Floats open = OneMinus(Load(&backdrop.alpha[i]));
    // One alpha cannot tint the page, so only the untinted part passes.
    const Floats page = Least(through) * Splat(kPageShare);
    const Floats3 color = Load(colors.rgb, i) + through * Load(backdrop.rgb, i) +
                          (through - Grey(page)) * Load(surroundings, i) * open;
    Store(color, colors.rgb, i);
    Store(hn::Max(OneMinus(page * open), Largest(color)), &colors.alpha[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

Vec3f Absorption(const Material& material) {
  Vec3f rates;
  for (int channel = 0; channel < 3; ++channel) {
    const double left = std::clamp<double>(material.attenuation_color[channel], 1e-9, 1);
    rates[channel] =
        static_cast<float>(Log2(left) / std::max(material.attenuation_distance, 1e-30F));
  }
  return rates;
}

void Absorb(const ShadeInputs& inputs, const Lanes<float>& thickness, Lanes3& light) {
  RASTERD_DISPATCH(Absorb)(inputs, thickness, light);
}

void AddTransmitted(const ShadeInputs& inputs, const RunMaterial& values, const GlassRun& glass,
                    RunColors& colors) {
  RASTERD_DISPATCH(AddTransmitted)(inputs, values, glass, colors);
}

}  // namespace rasterd
#endif
