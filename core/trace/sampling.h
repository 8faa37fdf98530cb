#pragma once
#include <cstdint>

#include "core/shade/lights.h"
#include "core/shade/pbr/lighting.h"

// Chooses directions, a run at a time.
namespace rasterd {

inline Vec3f At(const Lanes3& lanes, int i) { return {lanes.x[i], lanes.y[i], lanes.z[i]}; }
inline void Set(Vec3f value, Lanes3& lanes, int i) {
  lanes.x[i] = value.x;
  lanes.y[i] = value.y;
  lanes.z[i] = value.z;
}
inline float Brightest(Vec3f color) { return std::max({color.x, color.y, color.z}); }
inline float Mean(Vec3f color) { return (color.x + color.y + color.z) * (1.0F / 3); }

// From 0 to below 1.
struct RandomPairs {
  Lanes<float> x, y;
};

// Each aligned block of a power of two of the numbers spreads evenly over the square, and each
// stream differently: Burley, "Practical hash-based Owen scrambling".
void FindPairs(const Lanes<uint32_t>& numbers, const Lanes<uint32_t>& streams, uint32_t purpose,
               int count, RandomPairs& out);

// Neighbours get neighbouring blocks of numbers, so that their errors cancel: Ahmed and Wonka,
// "Screen-space blue-noise diffusion of Monte Carlo sampling error".
uint32_t NumberOfPixel(int x, int y);

// For the diffuse lobes, directions by the cosine about the normal. For the others, the normals of
// the facets that the eye sees.
void SampleLobe(const RunReflectance& surface, Lobe lobe, const RandomPairs& pairs, Lanes3& out);

// About how densely the specular lobe reflects in these directions.
void FindSpecularDensity(const RunReflectance& surface, const Lanes3& directions,
                         Lanes<float>& out);

// A place on a light, from each of some points.
struct LightSamples {
  Lanes3 directions;
  Lanes3 arriving;
  Lanes<float> distances;
};

// `spread` is as SpreadOf gives it. The points and the distances are `scale` times the light's
// space.
void SampleLight(const PlacedLight& light, float spread, const Lanes3& points, float scale,
                 const RandomPairs& pairs, int count, LightSamples& out);

}  // namespace rasterd
