#pragma once
#include <span>

#include "core/scene/mip_filter.h"

// For those who look at an image before they choose how RemakeTexture is to treat it.
namespace rasterd {

// Has room for all levels, and only the image itself filled in.
Texture DecodeFirstLevel(ByteView file);

MipLevel LevelOf(Texture& texture, int level);

bool IsOpaque(std::span<const Rgba8> row);

}  // namespace rasterd
