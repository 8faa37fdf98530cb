#pragma once
#include <cstdint>
#include <span>

#include "core/base/buffer.h"

namespace rasterd {

// Fills `values` from the Huffman stream of an OpenEXR block in PIZ, or throws.
void DecodeExrHuffman(ByteView stream, std::span<uint16_t> values);

}  // namespace rasterd
