#include "proto/load/posed_scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <set>
#include <utility>

#include "core/frame/passes/light_shadows.h"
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
void CheckModelShows(const ObjectSpec& object, const PoseOptions& pose, std::span<const Item> items,
                     size_t index) {
  if (pose.time || pose.animation || Determinant3(pose.transform) == 0) return;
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

// The first model turns the cameras, even where it is hidden.
Mat4 UprightOf(const SceneSpec& spec, const Assets& assets) {
  const auto first = std::ranges::find_if(
      spec.objects, [](const ObjectSpec& object) { return object.model.has_value(); });
  if (first == spec.objects.end()) return spec.up ? Upright(*spec.up) : Mat4();
  const Model& model = *assets.models.at(*first->model);
  return Upright(spec.up.value_or(model.up), model.faces_back);
}

struct Standing {
  PoseOptions pose;
  bool visible;
};

// After the view's changes, and the object's `unit` and `fit`.
Standing StandingOf(const SceneSpec& spec, const Assets& assets,
                    std::span<const ObjectChange> changes, size_t index) {
  Standing standing = {spec.objects[index].pose, spec.objects[index].visible};
  const auto change = std::ranges::lower_bound(changes, index, {}, &ObjectChange::object);
  if (change != changes.end() && change->object == index) {
    standing.pose.transform = change->transform;
    standing.pose.time = change->time;
    standing.visible = change->visible;
  }
  if (const auto sizing = assets.sizings.find(index); sizing != assets.sizings.end()) {
    standing.pose.transform = standing.pose.transform * sizing->second;
  }
  return standing;
}

void WarnOfIdleKeys(const ObjectSpec& object, const PoseOptions& pose, const Model& model,
                    size_t index, Warnings& warnings) {
  if (pose.time && IsReadWithoutAnimations(model)) {
    warnings.Add({"skipped_animation",
                  fmt::format("/objects/{}/time has no effect. {}", index, kAnimationsAreNotRead)});
  }
  if (object.unit && !object.fit && !model.meters) {
    warnings.Add({"no_unit", fmt::format(R"(/objects/{}/unit has no effect, as the model's file )"
                                         R"(states no unit. Give the object a "scale".)",
                                         index)});
  }
}

std::vector<PosedCamera> CamerasOf(const Model& model, const PoseOptions& pose, size_t index) {
  if (model.cameras.empty()) return {};
  return PoseObject(model, pose, index).cameras;
}

// Fills in the scene's items, and the lights, cameras and warnings that come with its models.
void AddObjects(const SceneSpec& spec, const Assets& assets, std::span<const ObjectChange> changes,
                const ChangedMeshes* known, PosedScene& result) {
  std::vector<Item>& items = result.scene.items;
  items.reserve(std::bit_ceil(spec.objects.size()));
  // A million objects would take 170 MB, and few renders read them.
  const bool lists_objects =
      (spec.NeededChannels() & (Only(Channel::kMasks) | Only(Channel::kPosition))).any();
  bool is_first_model = true;
  Overrides overrides(spec.default_material, assets, known, result.warnings);
  std::set<const Model*> seen;
  std::vector<size_t> inline_items;
  uint64_t primitives = 0;
  for (size_t index = 0; index < spec.objects.size(); ++index) {
    ThrowIfStopped();
    const ObjectSpec& object = spec.objects[index];
    const auto [pose, visible] = StandingOf(spec, assets, changes, index);
    const uint32_t id = object.id.value_or(index + 1);
    if (lists_objects) {
      result.scene.objects.push_back({id, object.name ? object.name->text : "", pose.transform});
    }
    const bool has_the_cameras = object.model && std::exchange(is_first_model, false);
    if (!visible) {
      if (has_the_cameras)
        result.cameras = CamerasOf(*assets.models.at(*object.model), pose, index);
      continue;
    }

    const size_t first = items.size();
    if (object.model) {
      const Model& model = *assets.models.at(*object.model);
      PosedModel posed = PoseObject(model, pose, index);
      CheckModelShows(object, pose, posed.items, index);
      WarnOfIdleKeys(object, pose, model, index, result.warnings);
      if (has_the_cameras) result.cameras = std::move(posed.cameras);
      if (seen.insert(&model).second) result.warnings.Add(model.warnings);
      if (model.plate_count > 0) result.plates.push_back({index, posed.plate, model.plate_count});
      if (const auto warning = OffPlateWarning(model, posed.plate)) result.warnings.Add(*warning);
      if (spec.objects.size() == 1) {
        items = std::move(posed.items);
      } else {
        std::ranges::move(posed.items, std::back_inserter(items));
      }
      std::ranges::move(posed.lights, std::back_inserter(result.model_lights));
    } else {
      for (Item& item : OwnItems(spec, index, assets)) {
        item.transform = object.shape ? pose.transform : pose.transform * item.transform;
        if (object.mesh) inline_items.push_back(items.size());
        items.push_back(std::move(item));
      }
    }

    const std::span<Item> added = std::span(items).subspan(first);
    for (Item& item : added) {
      item.object_id = id;
      item.object = lists_objects ? index : 0;
      primitives += item.mesh->PrimitiveCount();
    }
    if (items.size() > kSceneItems.most) throw LimitError(kSceneItems, "/objects");
    if (primitives > kScenePrimitives.most) throw LimitError(kScenePrimitives, "/objects");
    overrides.Apply(object, index, added);
  }
  MarkTwinsAmong(items, inline_items);
  if (known == nullptr && (!spec.views.list.empty() || !changes.empty())) {
    result.changed_meshes = std::move(overrides).TakeMeshes();
  }
}

void ChooseLights(const SceneSpec& spec, const Surroundings& around, PosedScene& result) {
  std::vector<Light>& lights = result.scene.lights;
  const bool is_pbr = spec.pipeline.shading == Shading::kPbr;
  result.scene.default_lights = !around.lights && !is_pbr;
  if (around.lights || !is_pbr) {
    lights = around.lights ? *around.lights : std::vector<Light>();
    return;
  }
  lights = result.model_lights;
  if (lights.size() > kSceneLights.most) {
    result.warnings.Add({"too_many_lights", fmt::format("The models have {} lights, and only the "
                                                        "first {} are used.",
                                                        lights.size(), kSceneLights.most)});
    lights.resize(kSceneLights.most);
  }
  if (!lights.empty()) DimToFit(lights, LooseBounds(result.scene.items));
}

void WarnOfUnmappedShadows(const SceneSpec& spec, PosedScene& posed) {
  const size_t wanted = std::ranges::count_if(posed.scene.lights, [&](const Light& light) {
    return HasMappedShadow(light, posed.scene, spec.pipeline.shading);
  });
  if (wanted <= kMostMappedShadows || spec.IsTraced()) return;
  posed.warnings.Add(
      {"too_many_shadows",
       fmt::format(R"({} lights ask for a shadow, and only the {} most intense cast one. )"
                   R"(Give the others "shadow": false, or set quality to "high".)",
                   wanted, kMostMappedShadows)});
}

}  // namespace

PosedModel PoseObject(const Model& model, const PoseOptions& pose, size_t index) {
  if (pose.animation && IsReadWithoutAnimations(model)) {
    throw Error(ErrorKind::kInvalid, "unknown_animation", kAnimationsAreNotRead,
                fmt::format("/objects/{}/animation", index));
  }
  return Locate(fmt::format("/objects/{}", index), [&] { return Pose(model, pose); });
}

void Surround(const SceneSpec& spec, const Surroundings& around, const Assets& assets,
              PosedScene& posed) {
  const auto& [kind, file, rotation] = around.environment;
  const auto& [color, shows_environment, image] = around.background;
  Scene& scene = posed.scene;
  scene.look.environment = kind;
  scene.look.environment_rotation = rotation;
  scene.look.environment_map =
      kind == EnvironmentKind::kImage ? assets.environments.at(file) : nullptr;
  scene.background = color;
  scene.environment_as_background = shows_environment;
  scene.background_image = image.empty() ? nullptr : assets.backgrounds.at(image)();
  ChooseLights(spec, around, posed);
  WarnOfUnmappedShadows(spec, posed);
}

PosedScene PoseScene(const SceneSpec& spec, const Assets& assets,
                     const std::optional<GpuLimits>& gpu, std::span<const ObjectChange> changes,
                     const ChangedMeshes* known) {
  PosedScene result;
  Scene& scene = result.scene;
  scene.look = spec.look;
  scene.light_shadows = spec.light_shadows;
  scene.outline = spec.outline;
  scene.surface_alpha = spec.surface_alpha;
  scene.upright = UprightOf(spec, assets);
  AddObjects(spec, assets, changes, known, result);
  RecentreItems(scene.items);
  Surround(spec, spec.surroundings, assets, result);
  assets.textures.Apply(scene.items, result.warnings);
  if (gpu) PrepareForGpu(spec, *gpu, scene, result.warnings);
  return result;
}

}  // namespace rasterd
