#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"

namespace rasterd::gltf {

// Decodes the ATTRIBUTES mode of KHR_meshopt_compression, in version 0 or 1. `stride` is a multiple
// of 4 from 4 to 256, and divides the size of `out`. Returns whether the stream is sound.
bool DecodeVertices(ByteView packed, size_t stride, std::span<uint8_t> out);

}  // namespace rasterd::gltf
