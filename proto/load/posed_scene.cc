#include "proto/load/posed_scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <set>
#include <utility>

#include "core/import/marks/mark_faces.h"
#include "core/import/recentre_items.h"
#include "core/scene/default_lights.h"
#include "core/scene/extent.h"
#include "core/scene/framing.h"
#include "core/scene/strays.h"
#include "proto/limits.h"
#include "proto/load/assets.h"
#include "proto/load/gpu_setup.h"
#include "proto/load/locate.h"
#include "proto/load/overrides.h"

namespace rasterd {
namespace {

// Throws if the model itself is to blame for an empty picture. In an animation, a moment may be.
void CheckModelShows(const ObjectSpec& object, std::span<const Item> items, size_t index) {
  if (object.pose.time || object.pose.animation || Determinant3(object.pose.transform) == 0) return;
  const bool recolored = object.material.color || object.material.texture;
  const auto shows = [&](const Item& item) {
    return (recolored || !IsInvisible(*item.material)) && HasExtent(item);
  };
  if (std::ranges::any_of(items, shows)) return;
  const auto has_own_extent = [](const Item& item) { return HasExtent({item.mesh}); };
  const char* reason =
      items.empty() ? "its nodes are hidden. If an animation shows them, give the object a time"
      : std::ranges::any_of(items, HasExtent)
          ? "its materials are wholly transparent. Set the object's material.color to see its shape"
      : std::ranges::any_of(items, has_own_extent)
          ? "its nodes scale it to nothing. If an animation grows it, give the object a time"
          : "its triangles have no area, or its vertices are not finite. Export it again";
  throw Error(ErrorKind::kInvalid, "empty_model",
              fmt::format("The model has nothing to draw: {}.", reason),
              fmt::format("/objects/{}/model", index));
}

bool IsReadWithoutAnimations(const Model& model) { return model.format == "3ds"; }

constexpr const char* kAnimationsAreNotRead =
    "Animations in 3DS files are not read. Export the model as glTF to play them.";

// Fills in the scene's items, and the lights, cameras and warnings that come with its models.
void AddObjects(const SceneSpec& spec, const Assets& assets, PosedScene& result) {
  std::vector<Item>& items = result.scene.items;
  items.reserve(std::bit_ceil(spec.objects.size()));
  Overrides overrides(assets, result.warnings);
  std::set<const Model*> seen;
  std::vector<size_t> inline_items;
  uint64_t primitives = 0;
  for (size_t index = 0; index < spec.objects.size(); ++index) {
    ThrowIfStopped();
    const ObjectSpec& object = spec.objects[index];
    const size_t first = items.size();
    if (object.model) {
      const Model& model = *assets.models.at(*object.model);
      PosedModel posed = PoseObject(model, spec, index);
      CheckModelShows(object, posed.items, index);
      if (object.pose.time && IsReadWithoutAnimations(model)) {
        result.warnings.Add({"skipped_animation", fmt::format("/objects/{}/time has no effect. {}",
                                                              index, kAnimationsAreNotRead)});
      }
      if (seen.empty()) {
        result.cameras = std::move(posed.cameras);
        result.scene.upright = Upright(spec.up.value_or(model.up), model.faces_back);
      }
      if (seen.insert(&model).second) result.warnings.Add(model.warnings);
      if (model.plate_count > 0) result.plates.push_back({index, posed.plate, model.plate_count});
      if (const auto warning = OffPlateWarning(model, posed.plate)) result.warnings.Add(*warning);
      if (spec.objects.size() == 1) {
        items = std::move(posed.items);
      } else {
        std::ranges::move(posed.items, std::back_inserter(items));
      }
      std::ranges::move(posed.lights, std::back_inserter(result.scene.lights));
    } else {
      for (Item& item : OwnItems(spec, index, assets)) {
        item.transform =
            object.shape ? object.pose.transform : object.pose.transform * item.transform;
        if (object.mesh) inline_items.push_back(items.size());
        items.push_back(std::move(item));
      }
    }

    const std::span<Item> added = std::span(items).subspan(first);
    result.scene.objects.push_back(
        {static_cast<uint32_t>(object.id.value_or(index + 1)), "", object.pose.transform});
    for (Item& item : added) {
      item.object = index;
      item.object_id = object.id.value_or(index + 1);
      primitives += item.mesh->PrimitiveCount();
    }
    if (items.size() > kSceneItems.most) throw LimitError(kSceneItems, "/objects");
    if (primitives > kScenePrimitives.most) throw LimitError(kScenePrimitives, "/objects");
    overrides.Apply(object, index, added);
  }
  MarkTwinsAmong(items, inline_items);
}

// The scene's lights are its models' so far.
void ChooseLights(const SceneSpec& spec, PosedScene& result) {
  std::vector<Light>& lights = result.scene.lights;
  if (spec.lights || spec.pipeline.shading != Shading::kPbr) {
    lights = spec.lights.value_or(std::vector<Light>());
    result.scene.default_lights = !spec.lights;
    return;
  }
  if (lights.size() > kSceneLights.most) {
    result.warnings.Add({"too_many_lights", fmt::format("The models have {} lights, and only the "
                                                        "first {} are used.",
                                                        lights.size(), kSceneLights.most)});
    lights.resize(kSceneLights.most);
  }
  if (!lights.empty()) DimToFit(lights, LooseBounds(result.scene.items));
}

}  // namespace

PosedModel PoseObject(const Model& model, const SceneSpec& spec, size_t index) {
  if (spec.objects[index].pose.animation && IsReadWithoutAnimations(model)) {
    throw Error(ErrorKind::kInvalid, "unknown_animation", kAnimationsAreNotRead,
                fmt::format("/objects/{}/animation", index));
  }
  return Locate(fmt::format("/objects/{}", index),
                [&] { return Pose(model, spec.objects[index].pose); });
}

PosedScene PoseScene(const SceneSpec& spec, const Assets& assets,
                     const std::optional<GpuLimits>& gpu) {
  PosedScene result;
  Scene& scene = result.scene;
  scene.look = spec.look;
  scene.look.environment = spec.environment.kind;
  scene.look.environment_map = assets.environment;
  scene.background = spec.background.color;
  scene.environment_as_background = spec.background.environment;
  if (spec.up) scene.upright = Upright(*spec.up);
  AddObjects(spec, assets, result);
  RecentreItems(scene.items);
  ChooseLights(spec, result);
  assets.textures.Apply(scene.items, result.warnings);
  if (gpu) PrepareForGpu(spec, *gpu, scene, result.warnings);
  return result;
}

}  // namespace rasterd
