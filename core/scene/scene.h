#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/image/image.h"
#include "core/math/matrix.h"
#include "core/mesh/mesh.h"
#include "core/scene/light.h"
#include "core/scene/material.h"

namespace rasterd {

struct FaceMarks;

// One thing to draw. Its mesh and its material are not null.
struct Item {
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Material> material;
  Mat4 transform;  // affine, from the mesh to the world
  uint32_t object_id = 1;
  uint32_t object = 0;  // in Scene::objects; it never falls from one item to the next
  std::shared_ptr<const FaceMarks> marks;
};

// What the items of one model, shape or inline mesh have in common.
struct SceneObject {
  uint32_t id = 1;
  std::string name;  // may be empty
  Mat4 to_world;     // from the coordinates of its file
};

struct EnvironmentMap;

enum class EnvironmentKind { kNone, kStudio, kImage };
enum class ToneMap { kStudio, kNeutral, kAces, kNone };
enum class Quality { kFast, kHigh };

// What only pbr shading uses.
struct Look {
  EnvironmentKind environment = EnvironmentKind::kStudio;
  std::shared_ptr<const EnvironmentMap> environment_map;  // for kImage
  double environment_rotation = 0;                        // in degrees, about up
  double exposure = 1;
  ToneMap tone_map = ToneMap::kStudio;
  bool ambient_occlusion = true;
  double shadow = 0;  // the strength of the one on the ground, up to 1
  Quality quality = Quality::kFast;
  int samples = 16;  // rays from each pixel, for Quality::kHigh
};

// Lines along silhouettes, borders and creases.
struct Outline {
  Color color = {0, 0, 0, 1};
  double width = 1.5;  // in pixels
  double crease_degrees = 30;
};

inline constexpr float kUsualSurfaceAlpha = 0.5F;

// All that a frame draws, apart from its camera.
struct Scene {
  std::vector<Item> items;  // in drawing order
  // Without any, the items make up one object whose coordinates are the world's.
  std::vector<SceneObject> objects;
  std::vector<Light> lights;
  bool default_lights = false;  // in place of those, each view has its DefaultLights
  bool light_shadows = true;    // if not, no light casts one
  Color background = {0, 0, 0, 0};
  bool environment_as_background = false;
  std::shared_ptr<const Texture> background_image;  // in place of those two; it covers the picture
  // The least alpha at which a blended surface counts in the buffers of the visible surface.
  float surface_alpha = kUsualSurfaceAlpha;
  // A rotation that takes +Y to the scene's up and +Z to its front. It turns the orbit camera, the
  // default lights and the environment.
  Mat4 upright;
  Look look;
  std::optional<Outline> outline;
};

}  // namespace rasterd
