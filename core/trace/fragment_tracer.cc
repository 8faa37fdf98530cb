#include "core/trace/fragment_tracer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.h"
#include "core/shade/fragments.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/pbr_frame.h"

namespace rasterd {
namespace {

constexpr size_t kWaveSize = 2048;
constexpr Vec3f kOne = {1, 1, 1};

// Also turns NaN into 0.
Vec3f Tamed(Vec3f light) {
  const auto tame = [](float value) { return value > 0 ? std::min(value, 1e6F) : 0; };
  return {tame(light.x), tame(light.y), tame(light.z)};
}

void AddTo(BandPlanes& planes, size_t place, Vec3f value) {
  planes[0].pixels[place] += value.x;
  planes[1].pixels[place] += value.y;
  planes[2].pixels[place] += value.z;
}

// The share of the offered light that arrived. It scales the light that an open surface is known to
// get, which so has no noise: Heitz, Hill and McGuire, "Combining analytic direct illumination and
// stochastic shadows".
Vec3f ShareArrived(Vec3f arrived, Vec3f offered) {
  const float grey = Mean(offered) > 0 ? Mean(arrived) / Mean(offered) : 0;
  const auto share = [&](float part, float all) { return all > 0 ? part / all : grey; };
  return {share(arrived.x, offered.x), share(arrived.y, offered.y), share(arrived.z, offered.z)};
}

struct Estimate {
  Vec3f value;
  float error;  // of the mean of its channels
};

// `value_of` takes a tally and its number of rays.
template <class ValueOf>
Estimate EstimateFrom(const std::array<Tally, 2>& halves, int rays, float exposure,
                      const ValueOf& value_of) {
  const auto& [a, b] = halves;
  Tally whole = {a.offered + b.offered, a.arrived + b.arrived, a.bounced + b.bounced,
                 a.clear + b.clear};
  const Vec3f value = value_of(whole, rays);
  if (rays == 1) return {value, Mean(value)};
  const float error = std::abs(Mean(value_of(a, (rays + 1) / 2) - value_of(b, rays / 2))) / 2;

  // If one ray of each half fares unlike all the rest, the halves agree, and yet there is a speck.
  const float arrived = Mean(whole.arrived);
  const float hidden = Mean(whole.offered) - arrived;
  const float odd_rays = std::min(arrived, hidden) / (arrived + hidden) * static_cast<float>(rays);
  const float two_peaks = 2 * std::min(a.peak, b.peak);
  if (odd_rays > 1.5F && odd_rays < 2.5F) {
    whole.arrived = hidden < arrived ? whole.offered : Vec3f{0, 0, 0};
  } else if (two_peaks * exposure > 2 &&
             two_peaks > (0.1F + 3.0F / static_cast<float>(rays)) * Mean(whole.bounced)) {
    whole.bounced = whole.bounced * (1 - two_peaks / Mean(whole.bounced));
  } else {
    return {value, error};
  }
  return {value, std::max(error, std::abs(Mean(value_of(whole, rays) - value)) * 0.6F)};
}

}  // namespace

std::array<bool, static_cast<size_t>(Noisy::kCount)> FragmentTracer::PartsOf(
    const TracedView& view) {
  const auto any_has = [&](Lobe lobe) {
    return std::ranges::any_of(view.frame.surfaces.surfaces, [&](const Surface& surface) {
      return HasLobe(*surface.material, lobe);
    });
  };
  const bool mirrors = any_has(Lobe::kSpecular) || any_has(Lobe::kCoat);
  return {!view.scene.lamps.empty(), true, mirrors, mirrors || any_has(Lobe::kThrough),
          any_has(Lobe::kThrough)};
}

void FragmentTracer::Add(const ShadeInputs& inputs, const int32_t* tags) {
  const int count = inputs.run.count;
  FindFragments(inputs, tags);
  FindBaseColors(inputs, base_);
  if (inputs.surface.shading != Shading::kPbr) {
    for (int i = 0; i < count; ++i)
      AddTo(band_.unlit, fragments_[i].place, Tamed(At(base_.rgb, i)) * fragments_[i].share);
    return;
  }
  at_.are_seen = true;
  std::fill_n(at_.paths.begin(), count, Path{.weight = kOne, .kind = Path::Kind::kBounce});
  FindDirectionsToEye(inputs, at_.surface.to_eye);
  FindReflectance(inputs, base_.rgb, at_.surface);
  FindTriangles(view_.frame, at_.surface.to_eye, count, space_, at_.triangles);
  InterpolateUvs(inputs.planes.Of(Varying::kBarycentric), inputs.run, weights_);
  int rounds = 0;
  for (int i = 0; i < count; ++i) {
    ShareOutRays(i);
    rounds = std::max(rounds, fragments_[i].point_count * std::ranges::max(fragments_[i].rays));
  }
  for (int round = 0; round < rounds; ++round) {
    SendRound(round);
    if (wave_.size >= kWaveSize) follower_.Follow(wave_);
  }
  follower_.Follow(wave_);

  for (const Lobe lobe : kLobes) {
    if (HasLobe(*at_.surface.material, lobe)) AddLobe(lobe);
  }
  if (!view_.scene.lamps.empty()) AddLamps();
  AddGuides(inputs);
}

void FragmentTracer::FindFragments(const ShadeInputs& inputs, const int32_t* tags) {
  const SampleLayout& layout = *tile_.layout;
  for (int i = 0; i < inputs.run.count; ++i) {
    const Slot slot = inputs.run.slots[i];
    const int x = tile_.pixels.left + static_cast<int>(inputs.run.x[i] + kTileOrigin);
    const int y = tile_.pixels.top + static_cast<int>(inputs.run.y[i] + kTileOrigin);
    Fragment& fragment = fragments_[i];
    fragment = {band_.PlaceOf(x, y), static_cast<float>(tag::Value(tags[i])) / kFullWeight,
                NumberOfPixel(x, y)};
    band_.covered.pixels[fragment.place] += fragment.share;
    // The samples do not hold a blended surface.
    const bool is_blended = inputs.surface.material->alpha_mode == AlphaMode::kBlend;
    for (int point = 0; point < layout.count; ++point) {
      const bool sees_it =
          ShadesEachSample(tile_)
              ? point == tag::Sample(tags[i])
              : is_blended || tile_.slots[layout.SampleOf(tag::Pixel(tags[i]), point)] == slot;
      if (sees_it) fragment.points[fragment.point_count++] = static_cast<uint8_t>(point);
    }
    fragment.point_count = std::max(fragment.point_count, 1);
    const Primitive& primitive = *tile_.primitives[slot];
    at_.triangles.names[i] = {
        primitive.item, primitive.id - 1 - view_.frame.list.draws[primitive.item].first_primitive};
  }
}

void FragmentTracer::ShareOutRays(int i) {
  // A lobe with less of the whole gets a quarter of the rays.
  constexpr float kFaint = 0.25F;
  Fragment& fragment = fragments_[i];
  int all = (view_.frame.scene.look.samples + tile_.layout->count - 1) / tile_.layout->count;
  // A faint layer needs fewer.
  const float shown = fragment.share * static_cast<float>(tile_.layout->count) /
                      static_cast<float>(fragment.point_count);
  for (float part = 0.5F; shown < part && all > 1; part /= 2) all = (all + 1) / 2;
  std::array<float, kLobes.size()> shares{};
  float total = 0;
  for (size_t part = 0; part < kLobes.size(); ++part) {
    if (HasLobe(*at_.surface.material, kLobes[part]))
      shares[part] = Brightest(ShareOf(at_.surface, kLobes[part], i));
    total += shares[part];
  }
  for (size_t part = 0; part < kLobes.size(); ++part) {
    fragment.rays[part] = !(shares[part] > 0)             ? 0
                          : shares[part] < kFaint * total ? (all + 3) / 4
                                                          : all;
  }
  const auto lamps = static_cast<int>(view_.scene.lamps.size());
  fragment.rays[kLampPart] = lamps == 0                   ? 0
                             : view_.scene.has_wide_lamps ? std::max(all / lamps, 1)
                                                          : 1;
  const int diffuse = fragment.rays[static_cast<size_t>(Lobe::kDiffuse)];
  specular_.for_each_sky_ray[i] =
      diffuse > 0 ? static_cast<float>(fragment.rays[static_cast<size_t>(Lobe::kSpecular)]) /
                        static_cast<float>(diffuse)
                  : 1e9F;
}

void FragmentTracer::Place(int round) {
  for (int points = 1; points < std::ssize(turns_); ++points)
    turns_[points] = std::div(round, points);
  const int count = at_.surface.count;
  const float unit = ShadesEachSample(tile_) ? 0 : 1.0F / kSixteenths;
  for (int i = 0; i < count; ++i) {
    const Fragment& fragment = fragments_[i];
    const SamplePoint point =
        tile_.layout->points[fragment.points[turns_[fragment.point_count].rem]];
    const float x = static_cast<float>(2 * point.x - kSixteenths) / 2 * unit;
    const float y = static_cast<float>(2 * point.y - kSixteenths) / 2 * unit;
    const float first = weights_.u[i] + weights_.du_dx[i] * x + weights_.du_dy[i] * y;
    at_.points.second[i] = weights_.v[i] + weights_.dv_dx[i] * x + weights_.dv_dy[i] * y;
    at_.points.third[i] = 1 - first - at_.points.second[i];
  }
  PlacePoints(at_.triangles, count, at_.points);
}

bool FragmentTracer::Aim(size_t part, int round) {
  bool any = false;
  for (int i = 0; i < at_.surface.count; ++i) {
    Fragment& fragment = fragments_[i];
    const int rays = fragment.point_count * fragment.rays[part];
    at_.paths[i].tally = nullptr;
    if (round >= rays) continue;
    any = true;
    const int half = 2 * round >= rays ? 1 : 0;
    const uint32_t point = fragment.pixel_number * tile_.layout->count +
                           fragment.points[turns_[fragment.point_count].rem];
    at_.numbers[i] =
        point * std::bit_ceil<uint32_t>(fragment.rays[part]) + turns_[fragment.point_count].quot;
    at_.paths[i].tally = &fragment.tallies[part][half];
    at_.paths[i].number = at_.numbers[i];
    specular_.tallies[i] = &fragment.tallies[static_cast<size_t>(Lobe::kSpecular)][half];
  }
  return any;
}

void FragmentTracer::SendRound(int round) {
  const Material& material = *at_.surface.material;
  const SpecularRays* specular =
      HasLobe(material, Lobe::kSpecular) && !view_.scene.sky.IsEmpty() ? &specular_ : nullptr;
  Place(round);
  for (const Lobe lobe : kLobes) {
    if (!HasLobe(material, lobe) || !Aim(static_cast<size_t>(lobe), round)) continue;
    scatterer_.Along(lobe, nullptr, lobe == Lobe::kSpecular ? specular : nullptr);
    if (lobe != Lobe::kDiffuse) continue;
    scatterer_.ToSky(specular);
    scatterer_.ToEmitters();
  }
  if (view_.scene.lamps.empty() || !Aim(kLampPart, round)) return;
  for (uint32_t lamp = 0; lamp < view_.scene.lamps.size(); ++lamp) {
    ThrowIfStopped();
    scatterer_.ToLamp(lamp, 1);
    if (wave_.size >= kWaveSize) follower_.Follow(wave_);
  }
}

void FragmentTracer::AddNoisy(Noisy part, const Fragment& fragment, Vec3f light, Vec3f detail,
                              float error) {
  NoisyLight& noisy = band_.noisy[static_cast<size_t>(part)];
  AddTo(noisy.light, fragment.place, Tamed(light) * fragment.share);
  AddTo(noisy.detail, fragment.place, Tamed(detail) * fragment.share);
  const float spread = error < 1e6F ? error * fragment.share : 0;
  noisy.variance.pixels[fragment.place] += spread * spread;
}

void FragmentTracer::AddLobe(Lobe lobe) {
  // So that the light on a black or a pure red surface can still be told.
  constexpr Vec3f kLeastShare = {1e-5F, 1e-5F, 1e-5F};
  Lanes3 open_light{};
  if (lobe != Lobe::kThrough) GatherSurroundings(view_.frame, at_.surface, lobe, open_light);
  const float usual =
      (view_.scene.sky.MeanRadiance() + Mean(view_.frame.lights.ambient)) * view_.exposure;
  const auto part = static_cast<size_t>(lobe);
  for (int i = 0; i < at_.surface.count; ++i) {
    const Fragment& fragment = fragments_[i];
    const int rays = fragment.point_count * fragment.rays[part];
    if (rays == 0) continue;
    const Vec3f share = ShareOf(at_.surface, lobe, i) + kLeastShare;
    const Vec3f open = At(open_light, i) * view_.exposure;
    const auto add = [&](Noisy to, Vec3f detail, const auto& value_of) {
      const auto [light, error] =
          EstimateFrom(fragment.tallies[part], rays, view_.exposure, value_of);
      AddNoisy(to, fragment, light, detail, error);
    };
    const auto direct = [&](const Tally& tally, int /*count*/) {
      return share * open * ShareArrived(tally.arrived, tally.offered);
    };
    const auto bounced = [&](const Tally& tally, int count) {
      // Rays through glass have carried its share.
      return (lobe == Lobe::kThrough ? kOne : share) * tally.bounced *
             (view_.exposure / static_cast<float>(count));
    };
    if (lobe == Lobe::kDiffuse || lobe == Lobe::kBehind) {
      // Where one falls the other rises, so their sum is the smoother.
      add(Noisy::kDiffuse, share * (open + kOne * (usual > 0 ? usual / 4 : 1)),
          [&](const Tally& tally, int count) {
            return direct(tally, count) + bounced(tally, count);
          });
      continue;
    }
    add(Noisy::kMirroredScene, share, bounced);
    if (lobe == Lobe::kThrough) {
      add(Noisy::kClear, share,
          [](const Tally& tally, int count) { return tally.clear / static_cast<float>(count); });
    } else {
      add(Noisy::kMirroredSky, share * open, direct);
    }
  }
}

void FragmentTracer::AddLamps() {
  for (int i = 0; i < at_.surface.count; ++i) {
    const Fragment& fragment = fragments_[i];
    const int rays = fragment.point_count * fragment.rays[kLampPart];
    const Halves& halves = fragment.tallies[kLampPart];
    const Vec3f offered =
        (halves[0].offered + halves[1].offered) * (view_.exposure / static_cast<float>(rays));
    const auto [light, error] =
        EstimateFrom(halves, rays, view_.exposure, [&](const Tally& tally, int /*count*/) {
          return offered * ShareArrived(tally.arrived, tally.offered);
        });
    // Under hard lamps, the halves differ by where they start, which is no noise.
    const bool is_exact = !view_.scene.has_wide_lamps;
    AddNoisy(Noisy::kLamps, fragment, light, offered, is_exact ? 0 : error);
  }
}

void FragmentTracer::AddGuides(const ShadeInputs& inputs) {
  Lanes3 normals;
  Lanes3 positions;
  InterpolateDirection(inputs.planes.Of(Varying::kNormal), inputs.run, normals);
  Interpolate(inputs.planes.Of(Varying::kPosition), inputs.run, positions);
  const auto scale = static_cast<float>(view_.scene.rays.scale);
  for (int i = 0; i < inputs.run.count; ++i) {
    const Fragment& fragment = fragments_[i];
    band_.lit.pixels[fragment.place] += fragment.share;
    if (const Vec3f position = At(positions, i) * scale; IsFinite(position + At(normals, i))) {
      AddTo(band_.normals, fragment.place, At(normals, i) * fragment.share);
      AddTo(band_.positions, fragment.place, position * fragment.share);
    }
    if (!Emits(*at_.surface.material)) continue;
    AddTo(band_.emitted, fragment.place,
          Tamed(At(at_.surface.emitted, i) * view_.exposure) * fragment.share);
  }
}

}  // namespace rasterd
