#pragma once
#include "core/trace/paths.h"

// Sends rays from junctions. Two ways of finding the same light share it by Veach's balance
// heuristic.
namespace rasterd {

bool HasLobe(const Material& material, Lobe lobe);

inline Vec3f ShareOf(const RunReflectance& surface, Lobe lobe, int i) {
  if (lobe == Lobe::kCoat) return {surface.coat[i], surface.coat[i], surface.coat[i]};
  return At(lobe == Lobe::kDiffuse    ? surface.diffuse
            : lobe == Lobe::kSpecular ? surface.specular
            : lobe == Lobe::kBehind   ? surface.behind
                                      : surface.through,
            i);
}

inline constexpr std::array kLobes = {Lobe::kDiffuse, Lobe::kBehind, Lobe::kSpecular, Lobe::kCoat,
                                      Lobe::kThrough};

// A seen junction's specular lobe, which has fewer rays than the diffuse one if it is faint.
struct SpecularRays {
  std::array<Tally*, kRunLength> tallies;
  Lanes<float> for_each_sky_ray;
};

// One thread's.
class Scatterer {
 public:
  Scatterer(const TracedView& view, const Junctions& from, Wave& wave)
      : view_(view), from_(from), wave_(wave) {}

  // A ray from each junction. Only those whose `chosen` is this lamp send one, if it is given.
  void ToLamp(uint32_t lamp, float weight, const Lanes<uint32_t>* chosen = nullptr);
  // These two light the diffuse lobe.
  void ToSky(const SpecularRays* specular = nullptr);
  void ToEmitters();
  // Likewise with `chosen`, and then the paths' weights hold the lobes' shares.
  void Along(Lobe lobe, const Lanes<uint32_t>* chosen, const SpecularRays* specular = nullptr);

  // For a choice that is not a direction.
  const RandomPairs& Dice(uint32_t purpose);

 private:
  [[nodiscard]] Ray RayFrom(int i, Vec3f direction, float reach, bool to_light) const;
  [[nodiscard]] Vec3f DiffuseWeight(int i) const;
  [[nodiscard]] float DiffuseDensity(int i, Vec3f direction) const;
  // Returns whether it crosses the surface.
  bool Turn(Lobe lobe, int i, Vec3f& direction) const;
  void LookAtSky(const Lanes3& directions);

  const TracedView& view_;
  const Junctions& from_;
  Wave& wave_;
  RandomPairs pairs_{};
  LightSamples samples_{};
  Lanes3 light_{};
  Lanes<float> blurs_{}, sky_densities_{}, specular_densities_{};
};

}  // namespace rasterd
