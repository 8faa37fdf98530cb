#include "core/trace/scatter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/shade/pbr/features.h"
#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/pbr/transmission.h"

namespace rasterd {
namespace {

constexpr float kFar = 1e30F;
// A sun's image in a mirror or behind glass would reach a matte surface as specks.
constexpr float kCausticBlur = 0.4F;

// Fills in the path where it lies: to copy one that has just been put together stalls the
// processor.
[[gnu::always_inline]] inline Path& AddAimed(Wave& wave, const Ray& ray, const Path& came,
                                             Path::Kind kind, Vec3f if_free) {
  static constexpr Path kBlank = {};
  Path& path = wave.Add(ray, kBlank);
  path.tally = came.tally;
  path.number = came.number;
  path.kind = kind;
  path.if_free = if_free;
  return path;
}

// The lobes come first, and the lamps last.
enum Purpose : uint32_t { kForSky = 8, kForEmitters, kForDice, kForLamps = 16 };

Vec3f Mirrored(Vec3f direction, Vec3f normal) {
  return direction - normal * (2 * Dot(direction, normal));
}

}  // namespace

bool HasLobe(const Material& material, Lobe lobe) {
  switch (lobe) {
    case Lobe::kDiffuse:
      return true;
    case Lobe::kBehind:
      return IsTranslucent(material);
    case Lobe::kSpecular:
      return material.specular > 0 || material.metallic > 0 || material.specular_glossiness ||
             HasFilm(material);
    case Lobe::kCoat:
      return HasCoat(material);
    case Lobe::kThrough:
      return Transmits(material);
  }
  return false;
}

const RandomPairs& Scatterer::Dice(uint32_t purpose) {
  FindPairs(from_.numbers, from_.bounces, kForDice + purpose, from_.surface.count, pairs_);
  return pairs_;
}

[[gnu::always_inline]] inline Ray Scatterer::RayFrom(int i, Vec3f direction, float reach,
                                                     bool to_light) const {
  const Vec3f facet = At(from_.triangles.facets, i);
  Vec3f origin = At(from_.points.places, i);
  float side = Dot(direction, facet);
  TriangleName leaves = from_.triangles.names[i];
  // A light that grazes a curved surface would show each facet's own shadow.
  const float cosine = Dot(direction, At(from_.surface.values.normal, i));
  if (to_light && cosine > 0) {
    origin += At(from_.points.bulges, i) * std::clamp(2 - 5 * cosine, 0.0F, 1.0F);
    // On a hollow surface, which does not bulge, its own triangle is in the way.
    if (side < 0) leaves = {};
    side = 1;
  }
  return {origin + facet * std::copysign(from_.triangles.clearances[i], side),
          0,
          direction,
          reach,
          leaves,
          to_light};
}

Vec3f Scatterer::DiffuseWeight(int i) const {
  return from_.are_seen ? Vec3f{1, 1, 1} : from_.paths[i].weight * At(from_.surface.diffuse, i);
}

float Scatterer::DiffuseDensity(int i, Vec3f direction) const {
  return std::max(0.0F, Dot(direction, At(from_.surface.values.normal, i))) *
         std::numbers::inv_pi_v<float>;
}

void Scatterer::LookAtSky(const Lanes3& directions) {
  const Environment& environment = view_.frame.pbr->environment;
  const int count = from_.surface.count;
  FindRadiance(environment, view_.frame.lights.ambient, directions, blurs_, count, light_);
  view_.scene.sky.FindDensity(environment, directions, count, sky_densities_);
}

void Scatterer::ToLamp(uint32_t lamp, float weight, const Lanes<uint32_t>* chosen) {
  const int count = from_.surface.count;
  const auto& [light, spread, casts] = view_.scene.lamps[lamp];
  FindPairs(from_.numbers, from_.bounces, kForLamps + lamp, count, pairs_);
  SampleLight(light, spread, from_.points.places, static_cast<float>(view_.scene.rays.scale),
              pairs_, count, samples_);
  light_ = {};
  AddReflected(from_.surface, samples_.directions, samples_.arriving, light_);
  for (int i = 0; i < count; ++i) {
    const Path& came = from_.paths[i];
    if (came.tally == nullptr || (chosen != nullptr && (*chosen)[i] != lamp)) continue;
    const Vec3f gain = At(light_, i) * came.weight * weight;
    if (!(Brightest(gain) > 0)) continue;
    if (from_.are_seen) came.tally->offered += gain;
    const Ray ray = RayFrom(i, At(samples_.directions, i), casts ? samples_.distances[i] : 0, true);
    AddAimed(wave_, ray, came, Path::Kind::kToLamp, gain).is_first = from_.are_seen;
  }
}

void Scatterer::ToSky(const SpecularRays* specular) {
  if (view_.scene.sky.IsEmpty()) return;
  const int count = from_.surface.count;
  const Scene& scene = view_.frame.scene;
  // Without shadows at each bounce too, a crease would glow.
  const bool casts =
      scene.light_shadows || !from_.are_seen || scene.look.environment != EnvironmentKind::kStudio;
  FindPairs(from_.numbers, from_.bounces, kForSky, count, pairs_);
  view_.scene.sky.Sample(view_.frame.pbr->environment, pairs_, count, samples_.directions);
  blurs_.fill(kSkyBlur);
  LookAtSky(samples_.directions);
  if (specular != nullptr)
    FindSpecularDensity(from_.surface, samples_.directions, specular_densities_);
  for (int i = 0; i < count; ++i) {
    const Path& came = from_.paths[i];
    const Vec3f direction = At(samples_.directions, i);
    const float density = DiffuseDensity(i, direction);
    if (came.tally == nullptr || !(density > 1e-6F)) continue;
    const float share = density / (density + sky_densities_[i]);
    const Vec3f gain = At(light_, i) * DiffuseWeight(i) * share;
    if (!(Brightest(gain) > 0)) continue;
    Path& path = AddAimed(wave_, RayFrom(i, direction, casts ? kFar : 0, true), came,
                          Path::Kind::kToSky, gain);
    path.is_first = from_.are_seen;
    if (from_.are_seen) came.tally->offered += gain;
    if (specular != nullptr && specular_densities_[i] > 0) {
      const float own = specular_densities_[i] * specular->for_each_sky_ray[i];
      path.specular_share = own / ((own + sky_densities_[i]) * share);
      path.specular_tally = specular->tallies[i];
      path.specular_tally->offered += gain * path.specular_share;
    }
  }
}

void Scatterer::ToEmitters() {
  const Emitters& emitters = view_.scene.emitters;
  if (emitters.IsEmpty()) return;
  FindPairs(from_.numbers, from_.bounces, kForEmitters, from_.surface.count, pairs_);
  for (int i = 0; i < from_.surface.count; ++i) {
    const Path& came = from_.paths[i];
    if (came.tally == nullptr) continue;
    const Emitters::Spot spot = emitters.Choose(pairs_.x[i], pairs_.y[i]);
    Ray ray = RayFrom(i, At(from_.triangles.facets, i), kFar, false);
    const float distance = Length(spot.place - ray.origin);
    ray.direction = (spot.place - ray.origin) / distance;
    ray.reach = distance * 1.001F;
    const float density = DiffuseDensity(i, ray.direction);
    const float aimed = emitters.DensityOn(spot.name.item) * distance * distance /
                        std::abs(Dot(spot.normal, ray.direction));
    const Vec3f weight = DiffuseWeight(i) * (density / (density + aimed));
    if (!(Brightest(weight) > 0)) continue;
    Path& path = AddAimed(wave_, ray, came, Path::Kind::kToEmitter, {0, 0, 0});
    path.weight = weight;
    path.aim = spot.name;
  }
}

bool Scatterer::Turn(Lobe lobe, int i, Vec3f& direction) const {
  const Material& material = *from_.surface.material;
  const Vec3f incoming = -At(from_.surface.to_eye, i);
  const Vec3f facet = direction;
  bool crosses = lobe == Lobe::kBehind || lobe == Lobe::kThrough;
  if (lobe == Lobe::kBehind) {
    direction = -direction;
  } else if (lobe != Lobe::kDiffuse) {
    direction = Mirrored(incoming, facet);
  }
  if (lobe == Lobe::kThrough && material.thickness > 0) {
    // Snell's law. Past the critical angle, the light stays inside.
    const float ior = std::max(material.ior, 1.0F);
    const float ratio = from_.triangles.facings[i] > 0 ? 1 / ior : ior;
    const float cosine = std::abs(Dot(incoming, facet));
    const float square = 1 - ratio * ratio * (1 - cosine * cosine);
    crosses = square > 0;
    if (crosses)
      direction = Normalize(incoming * ratio + facet * (ratio * cosine - std::sqrt(square)));
  } else if (lobe == Lobe::kThrough) {
    // A thin wall blurs a ray as it does a reflection, and does not bend it.
    const Vec3f normal = At(from_.surface.values.normal, i);
    const bool is_seen_from_above = Dot(normal, incoming) < 0;
    direction = is_seen_from_above ? Mirrored(direction, normal) : incoming;
  }
  // A normal that is not the triangle's own can send it to the wrong side.
  const Vec3f plane = At(from_.triangles.facets, i);
  if ((Dot(direction, plane) < 0) != crosses) direction = Mirrored(direction, plane);
  return crosses;
}

void Scatterer::Along(Lobe lobe, const Lanes<uint32_t>* chosen, const SpecularRays* specular) {
  const int count = from_.surface.count;
  const auto sends = [&](int i) {
    return from_.paths[i].tally != nullptr &&
           (chosen == nullptr || (*chosen)[i] == static_cast<uint32_t>(lobe));
  };
  const bool is_diffuse = lobe == Lobe::kDiffuse || lobe == Lobe::kBehind;
  const bool is_offered = from_.are_seen && lobe != Lobe::kThrough;
  FindPairs(from_.numbers, from_.bounces, static_cast<uint32_t>(lobe), count, pairs_);
  SampleLobe(from_.surface, lobe, pairs_, samples_.directions);
  std::array<bool, kRunLength> crosses{};
  for (int i = 0; i < count; ++i) {
    if (!sends(i)) continue;
    Vec3f direction = At(samples_.directions, i);
    if (lobe != Lobe::kDiffuse || Dot(direction, At(from_.triangles.facets, i)) < 0) {
      crosses[i] = Turn(lobe, i, direction);
      Set(direction, samples_.directions, i);
    }
    const bool is_caustic = lobe == Lobe::kBehind || from_.paths[i].is_diffused;
    blurs_[i] = lobe == Lobe::kDiffuse || is_offered ? kSkyBlur : is_caustic ? kCausticBlur : 0;
  }
  LookAtSky(samples_.directions);
  if (specular != nullptr)
    FindSpecularDensity(from_.surface, samples_.directions, specular_densities_);

  for (int i = 0; i < count; ++i) {
    if (!sends(i)) continue;
    const Vec3f direction = At(samples_.directions, i);
    const Path& came = from_.paths[i];
    Path& path = wave_.Add(RayFrom(i, direction, kFar, false), came);
    Vec3f share = came.weight;
    if (from_.are_seen && lobe == Lobe::kThrough)
      path.weight = share = At(from_.surface.through, i);
    path.is_first = is_offered;
    path.is_diffused = came.is_diffused || is_diffuse;
    path.is_through_glass = lobe == Lobe::kThrough && (from_.are_seen || came.is_through_glass) &&
                            crosses[i] && view_.glass_shows_background;
    path.passes = 0;
    if (lobe == Lobe::kThrough && crosses[i] && from_.surface.material->thickness > 0) {
      path.inside = from_.triangles.facings[i] > 0 ? from_.triangles.names[i].item : kNoItem;
    }
    path.density = lobe == Lobe::kDiffuse ? DiffuseDensity(i, direction) : 0;
    const float own =
        specular != nullptr ? specular_densities_[i] * specular->for_each_sky_ray[i] : path.density;
    if (own > 0 && sky_densities_[i] > 0) share = share * (own / (own + sky_densities_[i]));
    if (path.is_through_glass) {
      const float page = std::min({share.x, share.y, share.z}) * view_.page;
      share = (share - Vec3f{page, page, page}) *
              (view_.open * BacklightOf(view_.frame.pbr->environment));
    }
    const Vec3f gain = At(light_, i) * share;
    path.if_free = gain;
    if (is_offered) came.tally->offered += gain;
    path.bounces = came.bounces + 1;
  }
}

}  // namespace rasterd
