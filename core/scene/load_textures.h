#pragma once
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "core/base/error.h"
#include "core/scene/scene.h"

namespace rasterd {

enum class MapsNeeded { kBaseColor, kAll };

// Each is made from the one before, so the one that may change texels comes last.
enum class TextureUse { kPossibleCutOut, kColor, kData, kColorWithCoverage, kVisibleColor };

// Lets a caller keep textures between renders. It returns what `decode` makes, or made before for
// the same image and `use`. Called from several threads at once.
using TextureKeeper = std::function<std::shared_ptr<const Texture>(
    const EncodedImage& image, int use, const std::function<Texture()>& decode)>;

// The textures that some items need. Immutable.
class TextureSet {
 public:
  TextureSet() = default;
  // Decodes each image once, in parallel with the others.
  TextureSet(std::span<const Item> items, MapsNeeded needed, const TextureKeeper& keeper = {});

  // Gives the items materials in which each needed map has its texture. Apart from their poses,
  // they must be among those that the set was made for. A map stays without a texture, with a
  // warning, if its mesh has no texture coordinates or its image cannot be decoded. A blended or
  // masked material through which nothing can show becomes opaque, and `masked_if_cut_out` is
  // settled.
  void Apply(std::span<Item> items, Warnings& warnings) const;

 private:
  struct Decoded {
    std::map<TextureUse, std::shared_ptr<const Texture>> textures;
    std::optional<Warning> failure;
  };
  using Images = std::map<std::shared_ptr<const EncodedImage>, Decoded>;

  void DecodeAll(const TextureKeeper& keeper);

  MapsNeeded needed_ = MapsNeeded::kAll;
  Images images_;
};

// Both steps, for items that are posed once.
void LoadTextures(std::span<Item> items, MapsNeeded needed, Warnings& warnings);

}  // namespace rasterd
