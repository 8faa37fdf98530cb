#include "core/scene/load_textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/image/decode.h"

namespace rasterd {
namespace {

// With their mip levels these take 5.3 GiB.
constexpr size_t kMaxTexels = size_t{1} << 30;

using TextureUse = std::pair<ColorSpace, AlphaUse>;

TextureUse UseOf(const Material& material, MapKind kind) {
  const bool color = kind == MapKind::kBaseColor || kind == MapKind::kEmissive ||
                     kind == MapKind::kSpecularGlossiness || kind == MapKind::kSpecularColor ||
                     kind == MapKind::kSheenColor;
  const bool coverage = kind == MapKind::kBaseColor && material.alpha_mode != AlphaMode::kOpaque;
  return {color ? ColorSpace::kSrgb : ColorSpace::kLinear,
          coverage ? AlphaUse::kCoverage : AlphaUse::kData};
}

// One image, and the maps that wait for it.
struct Job {
  std::shared_ptr<const EncodedImage> image;
  std::map<TextureUse, std::vector<TextureMap*>> maps;
  size_t texels = 0;
  std::optional<Warning> failure;

  template <class Step>
  void Attempt(const Step& step) {
    try {
      if (!failure) step();
    } catch (const Error& error) {
      failure = {error.code,
                 fmt::format("The texture \"{}\" is left out. {}", image->name, error.what())};
    }
  }

  void Measure() {
    const ImageSize size = MeasureImage(image->bytes.view);
    texels = maps.size() * size.width * size.height;
  }

  void Decode(const TextureKeeper& keeper) const {
    std::shared_ptr<const Texture> texture;
    for (const auto& [use, users] : maps) {
      const auto decode = [&, space = use.first, alpha = use.second] {
        return texture ? RemakeTexture(*texture, space, alpha)
                       : DecodeTexture(image->bytes.view, space, alpha);
      };
      const int use_number = 2 * static_cast<int>(use.first) + static_cast<int>(use.second);
      const size_t bytes = texels / maps.size() * sizeof(Rgba8) * 4 / 3;
      texture = keeper ? keeper(image, use_number, bytes, decode)
                       : std::make_shared<const Texture>(decode());
      for (TextureMap* map : users) map->texture = texture;
    }
  }
};

class Jobs {
 public:
  void Add(TextureMap& map, TextureUse use) {
    const auto [found, is_new] = by_image_.try_emplace(map.image.get());
    if (is_new) found->second = &jobs_.emplace_back(Job{map.image});
    found->second->maps[use].push_back(&map);
  }

  void Run(Warnings& warnings, const TextureKeeper& keeper) {
    std::vector<Job*> order;
    size_t texels = 0;
    for (Job& job : jobs_) {
      job.Attempt([&] { job.Measure(); });
      texels += job.texels;
      order.push_back(&job);
    }
    if (texels > kMaxTexels) {
      throw Error(ErrorKind::kTooLarge, "textures_too_large",
                  fmt::format("The textures have {} pixels in all, and the limit is {}: scale them "
                              "down.",
                              texels, kMaxTexels));
    }
    // The slowest start first, so that the threads finish together.
    std::ranges::stable_sort(order, std::greater(),
                             [](const Job* job) { return job->image->bytes.view.size(); });
    ParallelFor(order.size(), [&](size_t i) {
      ThrowIfStopped();
      order[i]->Attempt([&] { order[i]->Decode(keeper); });
    });
    for (const Job& job : jobs_) {
      if (job.failure) warnings.Add(*job.failure);
    }
  }

 private:
  std::deque<Job> jobs_;  // in the order of first use
  std::map<const EncodedImage*, Job*> by_image_;
};

// What about a mesh changes its material.
struct MeshTraits {
  std::array<bool, 2> has_uvs;
  bool has_alpha;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees a 0 in the generated body
  auto operator<=>(const MeshTraits&) const = default;
};

MeshTraits TraitsOf(const Mesh& mesh) {
  return {{!mesh.uvs[0].empty(), !mesh.uvs[1].empty()},
          !std::ranges::all_of(mesh.colors, [](const Color& color) { return color.a == 1; })};
}

void QueueMaps(Material& material, const MeshTraits& traits, MapsNeeded needed, Jobs& jobs,
               Warnings& warnings) {
  const bool all = needed == MapsNeeded::kAll && !material.unlit;
  for (size_t index = 0; index < material.maps.size(); ++index) {
    TextureMap& map = material.maps[index];
    const auto kind = static_cast<MapKind>(index);
    if (!traits.has_uvs[map.uv_set]) map.uv_set = 0;
    if (!traits.has_uvs[map.uv_set]) map.texture = nullptr;
    if (!map.image || map.texture || !(all || kind == MapKind::kBaseColor)) continue;
    if (traits.has_uvs[map.uv_set]) {
      jobs.Add(map, UseOf(material, kind));
    } else {
      warnings.Add(
          {"no_uvs", fmt::format("The texture \"{}\" is left off a mesh that has no texture "
                                 "coordinates. Export the model with them.",
                                 map.image->name)});
    }
  }
}

bool HidesWhatIsBehind(const Material& material) {
  const auto& texture = material.Map(MapKind::kBaseColor).texture;
  return material.base_color.a >= 1 && (!texture || texture->opaque) &&
         (material.alpha_mode != AlphaMode::kMask || material.alpha_cutoff <= 1);
}

}  // namespace

void LoadTextures(std::span<Item> items, MapsNeeded needed, Warnings& warnings,
                  const TextureKeeper& keeper) {
  std::map<const Mesh*, MeshTraits> traits_by_mesh;
  std::map<std::pair<std::shared_ptr<const Material>, MeshTraits>, std::shared_ptr<Material>>
      copies;
  std::vector<std::shared_ptr<const Material>> loaded;
  Jobs jobs;
  for (const Item& item : items) {
    const auto [traits, is_new_mesh] = traits_by_mesh.try_emplace(item.mesh.get());
    if (is_new_mesh) traits->second = TraitsOf(*item.mesh);
    std::shared_ptr<Material>& copy = copies[{item.material, traits->second}];
    if (!copy) {
      copy = std::make_shared<Material>(*item.material);
      QueueMaps(*copy, traits->second, needed, jobs, warnings);
    }
    loaded.push_back(copy);
  }
  jobs.Run(warnings, keeper);
  for (const auto& [key, copy] : copies) {
    if (!key.second.has_alpha && HidesWhatIsBehind(*copy)) copy->alpha_mode = AlphaMode::kOpaque;
    // An emissive map is mostly black: without it, the whole surface would glow.
    const TextureMap& emissive = copy->Map(MapKind::kEmissive);
    if (needed == MapsNeeded::kAll && emissive.image && !emissive.texture) copy->emissive = {};
  }
  for (size_t i = 0; i < items.size(); ++i) items[i].material = std::move(loaded[i]);
}

}  // namespace rasterd
