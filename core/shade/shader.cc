#include "core/shade/shader.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/shader.cc"
#include <hwy/foreach_target.h>

#include "core/base/error.h"
#include "core/math/srgb-inl.h"
#include "core/shade/interpolate.h"
#include "core/shade/lights-inl.h"
#include "core/shade/pbr/lighting.h"
#include "core/shade/shadow/shadow_map.h"
#include "core/shade/texture_filter.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

void MultiplyByVarying(const ShadeInputs& in, Varying varying, Lanes3& HWY_RESTRICT rgb) {
  Lanes3 values;
  Interpolate(in.planes.Of(varying), in.run, values);
  for (int i = 0; i < in.run.count; i += kLanes) Store(Load(rgb, i) * Load(values, i), rgb, i);
}

void MultiplyByDiffuseLight(const ShadeInputs& in, Lanes3& HWY_RESTRICT rgb) {
  const Lights& lights = in.frame.lights;
  const std::optional<Vec3f> flat = ConstantOver(in.planes.Of(Varying::kNormal), in.run);
  if (flat && !lights.need_positions) {
    const Floats3 light = DiffuseLight(lights, Normalize(Splat(*flat)), Splat(Vec3f{}));
    for (int i = 0; i < in.run.count; i += kLanes) Store(Load(rgb, i) * light, rgb, i);
    return;
  }
  Lanes3 normals;
  Lanes3 positions;
  InterpolateDirection(in.planes.Of(Varying::kNormal), in.run, normals);
  if (lights.need_positions) Interpolate(in.planes.Of(Varying::kPosition), in.run, positions);
  const Lanes3& places = lights.need_positions ? positions : normals;
  for (int i = 0; i < in.run.count; i += kLanes) {
    Store(Load(rgb, i) * DiffuseLight(lights, Load(normals, i), Load(places, i)), rgb, i);
  }
}

// By the share of the diffuse light that the shadows leave. They are found for each fragment, even
// if the light was found at the vertices.
HWY_NOINLINE void MultiplyByShadows(const ShadeInputs& in, Lanes3& HWY_RESTRICT rgb) {
  const Lights& lights = in.frame.lights;
  Receivers receivers;
  receivers.Find(in.tile, in.planes, in.run);
  Lanes3 normals;
  Lanes3 whole;
  Lanes3 left;
  InterpolateDirection(in.planes.Of(Varying::kNormal), in.run, normals);
  for (int i = 0; i < in.run.count; i += kLanes) {
    Store(Splat(lights.ambient), whole, i);
    Store(Splat(lights.ambient), left, i);
  }
  for (const PlacedLight& light : lights.others) {
    Lanes<float> shares;
    light.shadow != nullptr ? rasterd::FindShadow(*light.shadow, receivers, shares)
                            : shares.fill(1);
    for (int i = 0; i < in.run.count; i += kLanes) {
      const Floats3 own = DiffuseLightOf(light, Load(normals, i), Load(receivers.positions, i));
      Store(Load(whole, i) + own, whole, i);
      Store(Load(left, i) + own * Load(&shares[i]), left, i);
    }
  }
  const auto share = [](Floats part, Floats all)
                         HWY_ATTR { return hn::IfThenElse(part < all, part / all, Splat(1.0F)); };
  for (int i = 0; i < in.run.count; i += kLanes) {
    const Floats3 part = Load(left, i);
    const Floats3 all = Load(whole, i);
    Store(Load(rgb, i) * Floats3{share(part.x, all.x), share(part.y, all.y), share(part.z, all.z)},
          rgb, i);
  }
}

void FindTexturedColors(const ShadeInputs& in, const TextureMap& map, Color factor,
                        RunColors& HWY_RESTRICT out) {
  const int count = in.run.count;
  RunUvs uvs;
  Footprints footprints;
  Lanes<int32_t> texels;
  InterpolateUvs(in.planes.Of(UvsOf(map)), in.run, uvs);
  rasterd::FindFootprints(map, in.frame.viewport.pipeline.filter, uvs, count, footprints);
  rasterd::FilterTexels(map, footprints, count, texels);
  const bool has_alpha = in.surface.HasAlpha();
  for (int i = 0; i < count; i += kLanes) {
    const Ints texel = Load(&texels[i]);
    Store(DecodeSrgb(texel) * Splat(Vec3f{factor.r, factor.g, factor.b}), out.rgb, i);
    Store(has_alpha ? CodeOf<3>(texel) / Splat(255.0F) * Splat(factor.a) : Splat(1.0F),
          &out.alpha[i]);
  }
  if (in.frame.viewport.pipeline.shading == Shading::kPbr) {
    rasterd::RefilterMagnified(map, footprints, {factor.r, factor.g, factor.b}, count, out.rgb);
  }
}

}  // namespace

void FindBaseColors(const ShadeInputs& in, RunColors& HWY_RESTRICT out) {
  const int count = in.run.count;
  const Color factor = in.surface.material->base_color;
  if (const TextureMap& map = in.surface.material->Map(MapKind::kBaseColor); map.texture) {
    const BaseTextureReader* reader = in.frame.base_texture_reader;
    reader != nullptr ? reader->Read(in, out) : FindTexturedColors(in, map, factor, out);
  } else {
    const float alpha = in.surface.HasAlpha() ? factor.a : 1;
    for (int i = 0; i < count; i += kLanes) {
      Store(Splat(Vec3f{factor.r, factor.g, factor.b}), out.rgb, i);
      Store(Splat(alpha), &out.alpha[i]);
    }
  }
  if (!in.surface.vertex_colors) return;
  MultiplyByVarying(in, Varying::kColor, out.rgb);
  if (!in.surface.HasAlpha()) return;
  Lanes3 alphas;
  Interpolate(in.planes.Of(Varying::kAlpha), in.run, alphas);
  for (int i = 0; i < count; i += kLanes) {
    Store(Load(&out.alpha[i]) * Load(&alphas.x[i]), &out.alpha[i]);
  }
}

void Shade(const ShadeInputs& in, RunColors& HWY_RESTRICT out) {
  HWY_NAMESPACE::FindBaseColors(in, out);
  if (in.surface.HasAlpha()) out.alpha.fill(1);
  switch (in.surface.shading) {
    case Shading::kPbr:
      rasterd::LightPbr(in, out);
      break;
    case Shading::kLambert:
      MultiplyByDiffuseLight(in, out.rgb);
      if (in.frame.lights.have_shadows) MultiplyByShadows(in, out.rgb);
      break;
    case Shading::kVertex:
      MultiplyByVarying(in, Varying::kLight, out.rgb);
      if (in.frame.lights.have_shadows) MultiplyByShadows(in, out.rgb);
      break;
    case Shading::kUnlit:
      break;
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindBaseColors(const ShadeInputs& inputs, RunColors& out) {
  RASTERD_DISPATCH(FindBaseColors)(inputs, out);
}

void Shade(const ShadeInputs& inputs, RunColors& out) {
  if (inputs.frame.lights.AreMany()) ThrowIfStopped();
  RASTERD_DISPATCH(Shade)(inputs, out);
}

}  // namespace rasterd
#endif
