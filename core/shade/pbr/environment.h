#pragma once
#include <array>

#include "core/scene/scene.h"
#include "core/shade/pbr/environment_map.h"
#include "core/shade/rays.h"
#include "core/shade/run.h"

// The light that comes from all around. Directions have unit length and the world's axes.
namespace rasterd {

struct Environment {
  // `image_map` must be given for EnvironmentKind::kImage. An image stays fixed to the scene's
  // upright axes. The studio also turns with the viewer, as if the model stood on a turntable.
  Environment(const Scene& scene, const Rays& rays, const EnvironmentMap* image_map);

  EnvironmentKind kind;
  const EnvironmentMap* map;
  std::array<Vec3f, 3> axes;  // its own, in the world
};

// The studio's key light, for its shadow.
Light StudioKey(const Scene& scene, const Rays& rays);

// What a surface of this roughness mirrors in these directions, plus `ambient`. If given, `key` is
// the share of the studio's key light that no shadow hides.
void FindRadiance(const Environment& environment, Vec3f ambient, const Lanes3& directions,
                  const Lanes<float>& roughness, int count, Lanes3& out,
                  const Lanes<float>* key = nullptr);

// What a white matte surface with these normals shows, plus `ambient`.
void FindIrradiance(const Environment& environment, Vec3f ambient, const Lanes3& normals, int count,
                    Lanes3& out, const Lanes<float>* key = nullptr);

// What the camera sees in these directions. The kind must not be kNone.
void FindSurroundings(const Environment& environment, const Lanes3& directions, int count,
                      Lanes3& out);

}  // namespace rasterd
