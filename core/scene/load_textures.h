#pragma once
#include <span>
#include <stop_token>

#include "core/base/error.h"
#include "core/scene/scene.h"

namespace rasterd {

enum class MapsNeeded { kBaseColor, kAll };

// Gives the items materials in which each needed map has its texture. Each image is decoded once,
// in parallel with the others. A map stays without a texture if its mesh has no texture
// coordinates, and also, with a warning, if its image cannot be decoded. A blended or masked
// material through which nothing can show becomes opaque.
void LoadTextures(std::span<Item> items, MapsNeeded needed, Warnings& warnings,
                  const std::stop_token& stop = {});

}  // namespace rasterd
