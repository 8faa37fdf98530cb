#include "core/shade/pbr/environment.h"

#include "core/math/portable.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/environment.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/studio-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

using LaneImages = std::array<const Vec3f*, kLanes>;

// Each lane has an image of its own. It reads 16 bytes at a texel, which a Buffer allows.
HWY_NOINLINE HWY_FLATTEN Floats3 Bilinear(const LaneImages& images, Ints width, Ints height,
                                          const MapPlace& place) {
  const Floats x = place.u * ToFloats(width) - Splat(0.5F);
  const Floats y = place.v * ToFloats(height) - Splat(0.5F);
  const Ints column = RoundToInts(hn::Floor(x));
  const Ints row = RoundToInts(hn::Floor(y));
  const Ints one = Splat(1);
  const auto texels = [&](Ints index) HWY_ATTR {
    std::array<int32_t, kLanes> indices;
    Store(index, indices.data());
    return Xyz(LoadRows([&](int lane) { return images[lane] + indices[lane]; }));
  };
  const auto along_row = [&](Ints at) HWY_ATTR {
    return Mix(texels(at * width + hn::IfThenElse(NotNegative(column), column, width - one)),
               texels(at * width + hn::IfThenZeroElse(column + one == width, column + one)),
               x - ToFloats(column));
  };
  return Mix(along_row(hn::Max(row, Splat(0))), along_row(hn::Min(row + one, height - one)),
             y - ToFloats(row));
}

HWY_INLINE Floats3 SampleImage(const Image<Vec3f>& image, const Floats3& direction) {
  LaneImages images;
  images.fill(image.pixels.data());
  return Bilinear(images, Splat(image.width), Splat(image.height), PlaceInPanorama(direction));
}

HWY_INLINE Floats3 SampleLevel(const EnvironmentMap& map, Ints level, const MapPlace& place) {
  std::array<int32_t, kLanes> levels;
  std::array<int32_t, kLanes> widths;
  LaneImages images;
  Store(level, levels.data());
  for (int lane = 0; lane < kLanes; ++lane) {
    images[lane] = map.levels[levels[lane]].pixels.data();
    widths[lane] = map.levels[levels[lane]].width;
  }
  return Bilinear(images, Load(widths.data()), hn::ShiftRight<1>(Load(widths.data())), place);
}

HWY_INLINE Floats3 SampleMap(const EnvironmentMap& map, const Floats3& direction,
                             Floats roughness) {
  constexpr float kLast = EnvironmentMap::kLevels - 1;
  const Floats level = Saturate(roughness) * Splat(kLast);
  const Floats sharper = hn::Min(hn::Floor(level), Splat(kLast - 1));
  const MapPlace place = PlaceInPanorama(direction);
  return Mix(SampleLevel(map, RoundToInts(sharper), place),
             SampleLevel(map, RoundToInts(sharper) + Splat(1), place), level - sharper);
}

HWY_INLINE Floats KeyAt(const Lanes<float>* key, int i) {
  return key != nullptr ? Load(&(*key)[i]) : Splat(1.0F);
}

// Sets `out` to `ambient` plus of_studio(direction, i) or of_map(direction, i).
template <class OfStudio, class OfMap>
HWY_INLINE void LookUp(const Environment& environment, Vec3f ambient, const Lanes3& directions,
                       int count, const OfStudio& of_studio, const OfMap& of_map,
                       Lanes3& HWY_RESTRICT out) {
  const auto fill = [&](const auto& light) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes) {
      Store(Splat(ambient) + light(Times(environment.axes, Load(directions, i)), i), out, i);
    }
  };
  switch (environment.kind) {
    case EnvironmentKind::kStudio:
      fill(of_studio);
      break;
    case EnvironmentKind::kImage:
      fill(of_map);
      break;
    case EnvironmentKind::kNone:
      for (int i = 0; i < count; i += kLanes) Store(Splat(ambient), out, i);
      break;
  }
}

}  // namespace

void FindRadiance(const Environment& environment, Vec3f ambient, const Lanes3& directions,
                  const Lanes<float>& roughness, int count, Lanes3& out, const Lanes<float>* key) {
  LookUp(
      environment, ambient, directions, count,
      [&](const Floats3& d, int i)
          HWY_ATTR { return Grey(studio::Radiance(d, Load(&roughness[i]), KeyAt(key, i))); },
      [&](const Floats3& d, int i)
          HWY_ATTR { return SampleMap(*environment.map, d, Load(&roughness[i])); },
      out);
}

void FindIrradiance(const Environment& environment, Vec3f ambient, const Lanes3& normals, int count,
                    Lanes3& out, const Lanes<float>* key) {
  LookUp(
      environment, ambient, normals, count,
      [&](const Floats3& n, int i) HWY_ATTR { return Grey(studio::Irradiance(n, KeyAt(key, i))); },
      [&](const Floats3& n, int)
          HWY_ATTR { return SampleImage(environment.map->levels.back(), n); },
      out);
}

void FindSurroundings(const Environment& environment, const Lanes3& directions, int count,
                      Lanes3& out) {
  // Out of focus, so that the studio's lamps do not compete with the model.
  constexpr float kStudioBlur = 0.7F;
  LookUp(
      environment, {0, 0, 0}, directions, count,
      [](const Floats3& d, int)
          HWY_ATTR { return Grey(studio::Radiance(d, Splat(kStudioBlur), Splat(1.0F))); },
      [&](const Floats3& d, int) HWY_ATTR { return SampleImage(environment.map->source, d); }, out);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

// Faces the viewer, and tilts after one who goes below, so that an underside shows its shape too.
std::array<Vec3f, 3> StudioAxes(Vec3 up, const Rays& rays) {
  const Vec3 back = -Widen(rays.forward);
  const Vec3 across = Cross(up, back);
  constexpr double kLeastTilt = 1e-3;
  const Vec3 right = Length(across) > kLeastTilt ? Normalize(across) : Widen(rays.right);
  const Vec3 front = Dot(back, up) < 0 ? back : Normalize(Cross(right, up));
  return {Narrow(right), Narrow(Cross(front, right)), Narrow(front)};
}

}  // namespace

Environment::Environment(const Scene& scene, const Rays& rays, const EnvironmentMap* image_map)
    : kind(scene.look.environment), map(image_map) {
  const auto upright = [&](Vec3 axis) { return TransformDirection(scene.upright, axis); };
  if (kind == EnvironmentKind::kStudio) {
    axes = StudioAxes(upright({0, 1, 0}), rays);
  } else {
    axes = {Narrow(upright({1, 0, 0})), Narrow(upright({0, 1, 0})), Narrow(upright({0, 0, 1}))};
  }
  if (const double turn = scene.look.environment_rotation; turn != 0) {
    const Vec3 right = Widen(axes[0]);
    const Vec3 front = Widen(axes[2]);
    axes[0] = Narrow(right * CosDegrees(turn) - front * SinDegrees(turn));
    axes[2] = Narrow(front * CosDegrees(turn) + right * SinDegrees(turn));
  }
}

Light StudioKey(const Scene& scene, const Rays& rays) {
  // Narrower than the box, whose shadow a map could not blur far enough.
  constexpr double kDegrees = 24;
  const auto [right, up, front] = Environment(scene, rays, nullptr).axes;
  const Vec3f key = studio::kSoftBoxes[0].direction;
  return {.type = LightType::kDirectional,
          .direction = -Widen(right * key.x + up * key.y + front * key.z),
          .size = kDegrees};
}

void FindRadiance(const Environment& environment, Vec3f ambient, const Lanes3& directions,
                  const Lanes<float>& roughness, int count, Lanes3& out, const Lanes<float>* key) {
  RASTERD_DISPATCH(FindRadiance)(environment, ambient, directions, roughness, count, out, key);
}

void FindIrradiance(const Environment& environment, Vec3f ambient, const Lanes3& normals, int count,
                    Lanes3& out, const Lanes<float>* key) {
  RASTERD_DISPATCH(FindIrradiance)(environment, ambient, normals, count, out, key);
}

void FindSurroundings(const Environment& environment, const Lanes3& directions, int count,
                      Lanes3& out) {
  RASTERD_DISPATCH(FindSurroundings)(environment, directions, count, out);
}

}  // namespace rasterd
#endif
