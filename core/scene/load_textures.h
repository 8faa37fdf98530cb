#pragma once
#include <functional>
#include <span>

#include "core/base/error.h"
#include "core/scene/scene.h"

namespace rasterd {

enum class MapsNeeded { kBaseColor, kAll };

// Lets a caller keep textures between renders. It returns what `decode` makes, or made before for
// the same image and `use`. That takes about `bytes`. Called from several threads at once.
using TextureKeeper = std::function<std::shared_ptr<const Texture>(
    const std::shared_ptr<const EncodedImage>& image, int use, size_t bytes,
    const std::function<Texture()>& decode)>;

// Gives the items materials in which each needed map has its texture. Each image is decoded once,
// in parallel with the others. A map stays without a texture if its mesh has no texture
// coordinates, and also, with a warning, if its image cannot be decoded. A blended or masked
// material through which nothing can show becomes opaque.
void LoadTextures(std::span<Item> items, MapsNeeded needed, Warnings& warnings,
                  const TextureKeeper& keeper = {});

}  // namespace rasterd
