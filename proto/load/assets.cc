#include "proto/load/assets.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <vector>

#include "core/base/checked.h"
#include "core/base/lfs_pointer.h"
#include "core/base/parallel.h"
#include "core/mesh/normals.h"
#include "core/scene/plain_material.h"
#include "proto/load/locate.h"
#include "proto/load/overrides.h"
#include "proto/load/sizing.h"

namespace rasterd {
namespace {

const std::shared_ptr<const Material>& MaterialOf(Shape shape) {
  static const auto kAxes = std::make_shared<const Material>(Material{.base_color = kWhite});
  static const auto kGrid =
      std::make_shared<const Material>(Material{.unlit = true, .colorless = true, .line_width = 1});
  return shape == Shape::kAxes ? kAxes : shape == Shape::kGrid ? kGrid : PlainMaterial();
}

TextureMap OpenTexture(const std::string& name, const Source& source) {
  if (IsChecker(name)) return {.texture = MakeChecker()};
  return {.image = source.LoadImage(name)};
}

bool ShadesPbr(const SceneSpec& spec) {
  return spec.pipeline.shading == Shading::kPbr && Has(spec.NeededChannels(), Channel::kColor);
}

std::shared_ptr<const EnvironmentMap> OpenEnvironment(const std::string& name,
                                                      const SceneSpec& spec, const Source& source) {
  const auto shows_it = [&](const ViewSpec* view) {
    return spec.SurroundingsOf(view).background.environment;
  };
  const auto is_seen = [&] {
    return shows_it(nullptr) || std::ranges::any_of(spec.views.list, [&](const ViewSpec& view) {
             return shows_it(&view);
           });
  };
  if (ShadesPbr(spec) || (Has(spec.NeededChannels(), Channel::kColor) && is_seen())) {
    return source.LoadEnvironment(name);
  }
  // A fault in it is an error all the same.
  DecodeEnvironment(name, source.Open(name).bytes.view);
  return nullptr;
}

std::shared_ptr<const Texture> DecodeBackground(const EncodedImage& image, const std::string& name,
                                                const Source& source) {
  constexpr int kAsBackground = -1;  // no TextureUse
  const auto decode = [&] {
    return NamingFile(name, [&] {
      RefuseLfsPointer(AsText(image.bytes.view), "the background");
      return DecodeTexture(image.bytes.view, ColorSpace::kSrgb);
    });
  };
  const TextureKeeper keeper = source.KeptTextures();
  return keeper ? keeper(image, kAsBackground, decode) : std::make_shared<const Texture>(decode());
}

// Each of thousands of views may have its own, so only the first few are held decoded.
BackgroundLoader OpenBackground(const std::string& name, const std::string& pointer, size_t number,
                                const SceneSpec& spec, const Source& source) {
  constexpr size_t kMostHeld = 8;
  std::shared_ptr<const EncodedImage> image = source.LoadImage(name);
  if (!Has(spec.NeededChannels(), Channel::kColor)) return [] { return nullptr; };
  if (number < kMostHeld) return [held = DecodeBackground(*image, name, source)] { return held; };
  // A mapped file could change until its view is drawn.
  if (const ByteView bytes = image->bytes.view; image->bytes.IsMapped()) {
    EncodedImage copy = *image;
    copy.bytes = SharedBytes::Own(Bytes(bytes.begin(), bytes.end()));
    image = std::make_shared<const EncodedImage>(std::move(copy));
  }
  return [image = std::move(image), name, pointer, &source] {
    return Locate(pointer, [&] { return DecodeBackground(*image, name, source); });
  };
}

void LoadFiles(const SceneSpec& spec, const Source& source, Assets& assets) {
  struct Task {
    std::string pointer;
    std::function<void()> load;
  };
  std::vector<Task> tasks;
  const auto add_texture = [&](const std::string& name, const std::string& material) {
    if (!assets.own_maps.try_emplace(name).second) return;
    tasks.push_back(
        {material + "/texture", [&] { assets.own_maps.at(name) = OpenTexture(name, source); }});
  };
  for (size_t i = 0; i < spec.objects.size(); ++i) {
    const std::optional<std::string>& model = spec.objects[i].model;
    const std::optional<std::string>& texture = spec.objects[i].material.texture;
    const std::optional<Shape> shape = spec.objects[i].shape;
    if (model && assets.models.try_emplace(*model).second) {
      tasks.push_back({fmt::format("/objects/{}/model", i),
                       [&] { assets.models.at(*model) = source.LoadModel(*model); }});
    }
    if (texture) add_texture(*texture, fmt::format("/objects/{}/material", i));
    if (shape && !assets.shapes.contains(*shape)) assets.shapes[*shape] = MakeShape(*shape);
  }
  if (const auto& texture = spec.default_material.texture)
    add_texture(*texture, "/default_material");
  const auto add_files_of = [&](const Surroundings& around, const std::string& place) {
    const std::string& environment = around.environment.file;
    const std::string& image = around.background.image;
    if (around.environment.kind == EnvironmentKind::kImage &&
        assets.environments.try_emplace(environment).second) {
      tasks.push_back({place + "/environment", [&] {
                         assets.environments.at(environment) =
                             OpenEnvironment(environment, spec, source);
                       }});
    }
    if (!image.empty() && assets.backgrounds.try_emplace(image).second) {
      const std::string pointer = place + "/background/image";
      tasks.push_back({pointer, [&, pointer, number = assets.backgrounds.size() - 1] {
                         assets.backgrounds.at(image) =
                             OpenBackground(image, pointer, number, spec, source);
                       }});
    }
  };
  add_files_of(spec.surroundings, "");
  for (size_t i = 0; i < spec.views.list.size(); ++i) {
    const auto& own = spec.views.list[i].surroundings;
    if (own) add_files_of(*own, fmt::format("/views/{}", i));
  }
  ParallelFor(tasks.size(), [&](size_t i) { Locate(tasks[i].pointer, tasks[i].load); });
}

void MakeInlineMeshes(const SceneSpec& spec, Assets& assets) {
  const auto colored = [](AlphaMode mode) {
    return std::make_shared<const Material>(Material{.base_color = kWhite, .alpha_mode = mode});
  };
  for (size_t i = 0; i < spec.objects.size(); ++i) {
    ThrowIfStopped();
    const ObjectSpec& object = spec.objects[i];
    if (!object.mesh || object.mesh->mesh->indices.empty()) continue;
    const auto& [mesh, origin, translucent] = *object.mesh;
    Item& item = assets.inline_meshes[i] = {mesh, PlainMaterial(), Translation(origin)};
    if (object.normals == NormalsMode::kAuto && mesh->topology == Topology::kTriangles) {
      Mesh with_normals = *mesh;
      EnsureNormals(with_normals);
      item.mesh = FinishMesh(std::move(with_normals));
    }
    if (!mesh->colors.empty()) {
      item.material = colored(translucent ? AlphaMode::kBlend : AlphaMode::kOpaque);
    }
  }
}

// Enough of the scene's items to tell which textures it needs.
std::vector<Item> ItemsWithTextures(const SceneSpec& spec, const Assets& assets) {
  using Kind = std::tuple<const void*, std::optional<NameOrIndex>, std::optional<std::string>, bool,
                          bool, bool, bool>;
  std::set<Kind> seen;
  std::vector<Item> all;
  MaterialOverrides overrides(spec.default_material, assets);
  for (size_t i = 0; i < spec.objects.size(); ++i) {
    ThrowIfStopped();
    const ObjectSpec& object = spec.objects[i];
    const MaterialSpec& material = object.material;
    if (!object.model && !material.texture && !spec.default_material.texture) continue;
    const Model* model = object.model ? assets.models.at(*object.model).get() : nullptr;
    std::vector<Item> items = model != nullptr ? std::vector<Item>() : OwnItems(spec, i, assets);
    const void* geometry = items.empty() ? static_cast<const void*>(model) : items[0].mesh.get();
    // A material's values matter only by being given.
    const Kind kind = {geometry,
                       object.pose.variant,
                       material.texture,
                       material.color.has_value(),
                       material.metallic.has_value(),
                       material.roughness.has_value(),
                       object.scalars != nullptr};
    if (!seen.insert(kind).second) continue;
    if (model != nullptr) {
      items =
          Locate(fmt::format("/objects/{}", i), [&] { return UnposedItems(*model, object.pose); });
    }
    overrides.Apply(object, items);
    std::ranges::move(items, std::back_inserter(all));
  }
  return all;
}

}  // namespace

std::vector<Item> OwnItems(const SceneSpec& spec, size_t index, const Assets& assets) {
  if (const std::optional<Shape>& shape = spec.objects[index].shape) {
    return {{assets.shapes.at(*shape), MaterialOf(*shape)}};
  }
  const auto item = assets.inline_meshes.find(index);
  return item != assets.inline_meshes.end() ? std::vector{item->second} : std::vector<Item>();
}

Assets LoadAssets(const SceneSpec& spec, const Source& source) {
  const auto load = [&] {
    Assets assets;
    LoadFiles(spec, source, assets);
    MakeInlineMeshes(spec, assets);
    assets.sizings = FindSizings(spec, assets);
    assets.textures = TextureSet(ItemsWithTextures(spec, assets),
                                 ShadesPbr(spec) ? MapsNeeded::kAll : MapsNeeded::kBaseColor,
                                 source.KeptTextures());
    return assets;
  };
  return CheckedAfterwards(load, [&] { source.ThrowIfChanged(); });
}

}  // namespace rasterd
