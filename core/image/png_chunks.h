#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/buffer.h"
#include "core/image/decode.h"
#include "core/image/encode.h"
#include "core/image/png_rows.h"

// Writes the container of a PNG.
namespace rasterd {

void AppendBigEndian(Bytes& to, uint32_t value);

// Its body is `lead` and then `body`.
void AppendPngChunk(Bytes& png, std::string_view type, ByteView body, ByteView lead = {});

// All that comes before the pixels. `depth` is in bits for each sample.
Bytes StartPng(ImageSize size, uint8_t depth, PngColor color, std::span<const PngText> texts,
               ByteView palette = {});

}  // namespace rasterd
