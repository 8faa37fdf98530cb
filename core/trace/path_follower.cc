#include "core/trace/path_follower.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/math/portable.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/transmission.h"

namespace rasterd {
namespace {

constexpr int kMostBounces = 48;
constexpr int kMostPasses = 200;
constexpr uint32_t kNotChosen = UINT32_MAX;

// From 0 to below 1, and unrelated from one triangle to the next.
float ChanceOf(const Path& path, TriangleName name) {
  uint32_t bits = path.number;
  for (const uint32_t part : {name.item, name.triangle, uint32_t{path.bounces}}) {
    bits = (bits ^ (bits >> 15) ^ part) * 0x2C1B3C6DU + 0x9E3779B9U;
  }
  return static_cast<float>((bits ^ (bits >> 16)) * 0x85EBCA6BU >> 8) * 0x1p-24F;
}

// Beer's law.
Vec3f ShareLeft(const Material& material, double length) {
  if (!Transmits(material) || !(material.thickness > 0) ||
      !std::isfinite(material.attenuation_distance))
    return {1, 1, 1};
  const Vec3f rates = Absorption(material);
  const auto left = [&](float rate) {
    return static_cast<float>(Exp2(std::max(rate * length, -100.0)));
  };
  return {left(rates.x), left(rates.y), left(rates.z)};
}

}  // namespace

void PathFollower::Follow(Wave& wave) {
  for (; wave.size > 0; std::swap(wave, next_)) {
    next_.size = 0;
    if (hits_.size() < wave.size) hits_.resize(wave.rays.size());
    Intersect(view_.scene.rays, {wave.rays.data(), wave.size}, hits_.data());
    met_.clear();
    for (uint32_t i = 0; i < wave.size; ++i) {
      const uint32_t item = hits_[i].name.item;
      if (item == kNoItem) {
        Escape(wave.paths[i]);
      } else if (!wave.rays[i].asks_if_blocked || view_.scene.rays.is_solid[item] == 0) {
        met_.push_back(i);
      }
    }
    SortMet();
    const auto surface_of = [&](size_t place) {
      return view_.frame.surfaces.of_item[hits_[met_[place]].name.item];
    };
    for (size_t first = 0, end = 0; first < met_.size(); first = end) {
      while (end < met_.size() && end - first < kRunLength && surface_of(end) == surface_of(first))
        ++end;
      ThrowIfStopped();
      Shade(wave, std::span(met_).subspan(first, end - first));
    }
  }
}

void PathFollower::Escape(const Path& path) const {
  if (path.is_through_glass) path.tally->clear += path.weight;
  if (!path.is_first) return AddBounced(path, path.if_free);
  path.tally->arrived += path.if_free;
  if (path.specular_tally != nullptr)
    path.specular_tally->arrived += path.if_free * path.specular_share;
}

void PathFollower::AddBounced(const Path& path, Vec3f light) const {
  const float brightest = Brightest(light);
  if (!IsFinite(light)) return;
  const Vec3f added = brightest > view_.brightest ? light * (view_.brightest / brightest) : light;
  path.tally->bounced += added;
  path.tally->peak = std::max(path.tally->peak, Mean(added));
}

// By their items' ranks, a byte at a time.
void PathFollower::SortMet() {
  const std::vector<uint32_t>& ranks = view_.scene.ranks;
  for (int shift = 0; ranks.size() > size_t{1} << shift; shift += 8) {
    const auto byte_of = [&](uint32_t ray) { return ranks[hits_[ray].name.item] >> shift & 255; };
    std::array<uint32_t, 256> places{};
    for (const uint32_t ray : met_) ++places[byte_of(ray)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    sorted_.resize(met_.size());
    for (const uint32_t ray : met_) sorted_[places[byte_of(ray)]++] = ray;
    std::swap(met_, sorted_);
  }
}

void PathFollower::FindSurface(const Wave& wave, std::span<const uint32_t> met,
                               const Surface& surface) {
  // A ray stands for a cone, which is narrow unless it has been scattered.
  constexpr float kNarrow = 0.001F;
  constexpr float kWide = 0.03F;
  const int count = static_cast<int>(met.size());
  Lanes<float> widths{};
  for (int i = 0; i < count; ++i) {
    const RayHit& hit = hits_[met[i]];
    const Path& path = at_.paths[i] = wave.paths[met[i]];
    at_.numbers[i] = path.number;
    at_.bounces[i] = path.bounces;
    at_.triangles.names[i] = hit.name;
    at_.points.second[i] = hit.second;
    at_.points.third[i] = hit.third;
    Set(-wave.rays[met[i]].direction, at_.surface.to_eye, i);
    items_[i] = hit.name.item;
    // Blurred alpha would open or close a mask's holes.
    widths[i] = hit.distance * (path.is_diffused && !surface.HasAlpha() ? kWide : kNarrow);
  }
  FindTriangles(view_.frame, at_.surface.to_eye, count, space_, at_.triangles);
  PlacePoints(at_.triangles, count, at_.points);
  SetUpPoints(view_.frame, surface, at_.triangles, at_.points, widths, count, space_, planes_,
              run_);
  const ShadeInputs inputs = {view_.frame, tile_, planes_, surface, run_, &items_};
  FindBaseColors(inputs, base_);
  if (surface.shading == Shading::kPbr) FindReflectance(inputs, base_.rgb, at_.surface);
}

void PathFollower::Shade(const Wave& wave, std::span<const uint32_t> met) {
  const SurfaceTable& table = view_.frame.surfaces;
  const Surface& surface = table.surfaces[table.of_item[hits_[met[0]].name.item]];
  FindSurface(wave, met, surface);
  bool any_goes_on = false;
  for (int i = 0; i < std::ssize(met); ++i) {
    const bool goes_on = Arrive(i, wave.rays[met[i]], hits_[met[i]], surface);
    if (!goes_on) at_.paths[i].tally = nullptr;
    any_goes_on |= goes_on;
  }
  if (!any_goes_on) return;
  SendToLamps();
  scatterer_.ToSky();
  scatterer_.ToEmitters();
  Bounce();
}

void PathFollower::Pass(Ray ray, Path path, const RayHit& hit) {
  // A face that is written once for each side counts once.
  ray.start = hit.distance * (1 + 2 * kBackFaceLag);
  if (++path.passes < kMostPasses) next_.Add(ray, path);
}

bool PathFollower::Arrive(int i, const Ray& ray, const RayHit& hit, const Surface& surface) {
  Path& path = at_.paths[i];
  const Material& material = *surface.material;
  const RayScene& scene = view_.scene.rays;
  const bool is_front = at_.triangles.facings[i] > 0;
  if (ray.asks_if_blocked && material.alpha_mode == AlphaMode::kBlend && !Transmits(material)) {
    path.if_free = path.if_free * (1 - base_.alpha[i]);
    if (Brightest(path.if_free) > 0) Pass(ray, path, hit);
    return false;
  }
  const bool is_hole =
      material.alpha_mode == AlphaMode::kMask
          ? base_.alpha[i] < material.alpha_cutoff
          : material.alpha_mode == AlphaMode::kBlend && base_.alpha[i] <= ChanceOf(path, hit.name);
  if (is_hole) {
    Pass(ray, path, hit);
    return false;
  }
  // No ray that glass bends would find a lamp, so its light goes straight through.
  if (path.kind == Path::Kind::kToLamp && Transmits(material)) {
    path.if_free = path.if_free * At(at_.surface.through, i);
    if (!is_front)
      path.if_free = path.if_free * ShareLeft(material, (hit.distance - ray.start) / scene.scale);
    Pass(ray, path, hit);
  }
  if (ray.asks_if_blocked || (path.kind == Path::Kind::kToEmitter && hit.name != path.aim))
    return false;
  if (path.inside != kNoItem || !is_front) {
    const Material& medium = path.inside != kNoItem ? *scene.items[path.inside].material : material;
    path.weight = path.weight * ShareLeft(medium, hit.distance / scene.scale);
  }
  if (surface.shading != Shading::kPbr) {
    AddBounced(path, path.weight * At(base_.rgb, i) / view_.exposure);
    return false;
  }

  if (Emits(material) && (is_front || material.double_sided)) {
    const float slant = std::abs(Dot(ray.direction, At(at_.triangles.facets, i)));
    const float aimed =
        view_.scene.emitters.DensityOn(hit.name.item) * hit.distance * hit.distance / slant;
    const float share = path.density > 0 ? path.density / (path.density + aimed) : 1;
    AddBounced(path, path.weight * At(at_.surface.emitted, i) * share);
  }
  return path.kind == Path::Kind::kBounce && path.bounces < kMostBounces;
}

void PathFollower::SendToLamps() {
  constexpr uint32_t kFew = 3;
  const auto count = static_cast<uint32_t>(view_.scene.lamps.size());
  if (count <= kFew) {
    for (uint32_t lamp = 0; lamp < count; ++lamp) scatterer_.ToLamp(lamp, 1);
    return;
  }
  const RandomPairs& dice = scatterer_.Dice(1);
  const std::span<const uint32_t> chosen(chosen_.data(), at_.surface.count);
  for (int i = 0; i < at_.surface.count; ++i)
    chosen_[i] = static_cast<uint32_t>(double{dice.x[i]} * count);
  for (uint32_t lamp = 0; lamp < count; ++lamp) {
    if (std::ranges::find(chosen, lamp) != chosen.end())
      scatterer_.ToLamp(lamp, static_cast<float>(count), &chosen_);
  }
}

// Each path takes one lobe, by their shares. A faint one may end, and else counts for those that
// do.
void PathFollower::Bounce() {
  constexpr float kFullAbove = 0.35F;
  constexpr int kSureBounces = 12;
  const RandomPairs& dice = scatterer_.Dice(0);
  std::array<Lobe, kLobes.size()> present{};
  const std::span lobes(present.begin(),
                        std::ranges::copy_if(kLobes, present.begin(), [&](Lobe lobe) {
                          return HasLobe(*at_.surface.material, lobe);
                        }).out);
  std::array<bool, kLobes.size()> is_taken{};
  for (int i = 0; i < at_.surface.count; ++i) {
    Path& path = at_.paths[i];
    chosen_[i] = kNotChosen;
    if (path.tally == nullptr) continue;
    float total = 0;
    for (const Lobe lobe : lobes) total += Brightest(ShareOf(at_.surface, lobe, i) * path.weight);
    const float going_on = std::min(total / kFullAbove, path.bounces < kSureBounces ? 1 : 0.9F);
    float place = dice.x[i] / going_on * total;
    for (const Lobe lobe : lobes) {
      const Vec3f weight = ShareOf(at_.surface, lobe, i) * path.weight;
      const float own = Brightest(weight);
      if (!((place -= own) < 0)) continue;
      path.weight = weight * (total / (own * going_on));
      chosen_[i] = static_cast<uint32_t>(lobe);
      is_taken[chosen_[i]] = true;
      break;
    }
  }
  for (const Lobe lobe : lobes) {
    if (is_taken[static_cast<size_t>(lobe)]) scatterer_.Along(lobe, &chosen_);
  }
}

}  // namespace rasterd
