#include "core/scene/load_textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/image/decode.h"
#include "core/scene/doubtful_alpha.h"
#include "core/scene/face_marks.h"
#include "core/scene/first_level.h"

namespace rasterd {
namespace {

// With their mip levels these take 5.3 GiB.
constexpr size_t kMaxTexels = size_t{1} << 30;

TextureUse UseOf(const Material& material, MapKind kind) {
  if (kind == MapKind::kBaseColor) {
    const bool doubtful = material.masked_if_cut_out;
    if (material.alpha_mode == AlphaMode::kOpaque) {
      return doubtful ? TextureUse::kPossibleCutOut : TextureUse::kColor;
    }
    return doubtful ? TextureUse::kVisibleColor : TextureUse::kColorWithCoverage;
  }
  const bool color = kind == MapKind::kEmissive || kind == MapKind::kSpecularGlossiness ||
                     kind == MapKind::kSpecularColor || kind == MapKind::kSheenColor ||
                     kind == MapKind::kDiffuseTransmissionColor;
  return color ? TextureUse::kColor : TextureUse::kData;
}

Texture RemakeFor(TextureUse use, Texture texture) {
  if (use == TextureUse::kPossibleCutOut) return RemakeAsPossibleCutOut(std::move(texture));
  if (use == TextureUse::kVisibleColor) return RemakeAsVisible(std::move(texture));
  return RemakeTexture(
      std::move(texture), use == TextureUse::kData ? ColorSpace::kLinear : ColorSpace::kSrgb,
      use == TextureUse::kColorWithCoverage ? AlphaUse::kCoverage : AlphaUse::kData);
}

// Of each set of texture coordinates, whether a mesh has it.
using UvSets = std::array<bool, 2>;

UvSets UvSetsOf(const Mesh& mesh) { return {!mesh.uvs[0].empty(), !mesh.uvs[1].empty()}; }

bool CanBeMapped(const TextureMap& map, UvSets uvs) { return uvs[map.uv_set] || uvs[0]; }

// Calls visit(kind) for each map whose image is needed, and has no texture yet.
template <class Visit>
void ForEachNeededMap(const Material& material, MapsNeeded needed, const Visit& visit) {
  const bool all = needed == MapsNeeded::kAll && !material.unlit;
  for (size_t index = 0; index < material.maps.size(); ++index) {
    const TextureMap& map = material.maps[index];
    const auto kind = static_cast<MapKind>(index);
    if (map.image && !map.texture && (all || kind == MapKind::kBaseColor)) visit(kind);
  }
}

Warning NoUvsWarning(const EncodedImage& image) {
  return {"no_uvs", fmt::format("The texture \"{}\" is left off a mesh that has no texture "
                                "coordinates. Export the model with them.",
                                image.name)};
}

// Does nothing after a failure.
template <class Step>
void Attempt(const EncodedImage& image, std::optional<Warning>& failure, const Step& step) {
  try {
    if (!failure) step();
  } catch (const Error& error) {
    if (error.kind == ErrorKind::kStopped) throw;
    failure = {error.code,
               fmt::format("The texture \"{}\" is left out. {}", image.name, error.what())};
  }
}

bool HasAlpha(const Mesh& mesh) {
  return !std::ranges::all_of(mesh.colors, [](const Color& color) { return color.a == 1; });
}

bool HidesWhatIsBehind(const Material& material) {
  const auto& texture = material.Map(MapKind::kBaseColor).texture;
  return material.base_color.a >= 1 && (!texture || texture->opaque) &&
         (material.alpha_mode != AlphaMode::kMask || material.alpha_cutoff <= 1);
}

}  // namespace

TextureSet::TextureSet(std::span<const Item> items, MapsNeeded needed, const TextureKeeper& keeper)
    : needed_(needed) {
  for (const Item& item : items) {
    ThrowIfStopped();
    ForEachNeededMap(*item.material, needed, [&](MapKind kind) {
      const TextureMap& map = item.material->Map(kind);
      if (!CanBeMapped(map, UvSetsOf(*item.mesh))) return;
      images_[map.image].textures.try_emplace(UseOf(*item.material, kind));
    });
  }
  DecodeAll(keeper);
}

void TextureSet::DecodeAll(const TextureKeeper& keeper) {
  std::vector<Images::value_type*> jobs;
  size_t texels = 0;
  for (Images::value_type& job : images_) {
    ThrowIfStopped();
    Attempt(*job.first, job.second.failure, [&] {
      const ImageSize size = MeasureImage(job.first->bytes.view);
      texels += job.second.textures.size() * size.width * size.height;
    });
    jobs.push_back(&job);
  }
  if (texels > kMaxTexels) {
    throw Error(ErrorKind::kTooLarge, "textures_too_large",
                fmt::format("The textures have {} pixels in all, and the limit is {}: scale them "
                            "down.",
                            texels, kMaxTexels));
  }

  // The slowest start first, so that the threads finish together.
  std::ranges::sort(jobs, std::greater(),
                    [](const auto* job) { return job->first->bytes.view.size(); });
  ParallelFor(jobs.size(), [&](size_t i) {
    const EncodedImage& image = *jobs[i]->first;
    Decoded& decoded = jobs[i]->second;
    Attempt(image, decoded.failure, [&] {
      std::shared_ptr<const Texture> earlier;
      for (auto& [use, texture] : decoded.textures) {
        const auto decode = [&, use = use] {
          return RemakeFor(use, earlier ? Texture(*earlier) : DecodeFirstLevel(image.bytes.view));
        };
        if (use == TextureUse::kColor && earlier && !earlier->cut_out) {
          texture = earlier;  // what proved to be no cut-out is a plain colour texture
        } else {
          texture = keeper ? keeper(image, static_cast<int>(use), decode)
                           : std::make_shared<const Texture>(decode());
        }
        earlier = texture;
      }
    });
  });
}

void TextureSet::Apply(std::span<Item> items, Warnings& warnings) const {
  Warnings failures;  // they come after the others
  const auto dress = [&](Material material, UvSets uvs, bool stays_layered) {
    for (TextureMap& map : material.maps) {
      if (!CanBeMapped(map, uvs)) map.texture = nullptr;
      if (!uvs[map.uv_set]) map.uv_set = 0;
    }
    ForEachNeededMap(material, needed_, [&](MapKind kind) {
      TextureMap& map = material.Map(kind);
      if (!CanBeMapped(map, uvs)) return warnings.Add(NoUvsWarning(*map.image));
      const Decoded& decoded = images_.at(map.image);
      map.texture = decoded.textures.at(UseOf(material, kind));
      if (decoded.failure) failures.Add(*decoded.failure);
    });
    const auto& colors = material.Map(MapKind::kBaseColor).texture;
    if (colors && colors->cut_out) material.alpha_mode = AlphaMode::kMask;
    if (!stays_layered && HidesWhatIsBehind(material)) material.alpha_mode = AlphaMode::kOpaque;
    // An emissive map is mostly black: without it, the whole surface would glow.
    const TextureMap& emissive = material.Map(MapKind::kEmissive);
    if (needed_ == MapsNeeded::kAll && emissive.image && !emissive.texture) material.emissive = {};
    return std::make_shared<const Material>(std::move(material));
  };

  using MaterialPointer = std::shared_ptr<const Material>;
  std::map<const Mesh*, bool> alpha_by_mesh;
  std::map<std::tuple<MaterialPointer, UvSets, bool>, MaterialPointer> dressed;
  for (Item& item : items) {
    ThrowIfStopped();
    const auto [has_alpha, is_new_mesh] = alpha_by_mesh.try_emplace(item.mesh.get());
    if (is_new_mesh) has_alpha->second = HasAlpha(*item.mesh);
    const UvSets uvs = UvSetsOf(*item.mesh);
    // As an opaque surface, a decal would lose its ties.
    const bool stays_layered = has_alpha->second || AnyHas(item.marks.get(), FaceMarks::kDecal);
    MaterialPointer& material = dressed[{item.material, uvs, stays_layered}];
    if (!material) material = dress(*item.material, uvs, stays_layered);
    item.material = material;
  }
  warnings.Add(failures);
}

void LoadTextures(std::span<Item> items, MapsNeeded needed, Warnings& warnings) {
  TextureSet(items, needed).Apply(items, warnings);
}

}  // namespace rasterd
