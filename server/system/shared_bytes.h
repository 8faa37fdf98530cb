#pragma once
#include <functional>
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

SharedBytes OwnText(std::string text);

uint64_t TotalSize(std::span<const SharedBytes> pieces);

// Goes through the bytes in order, without keeping a mapped file in memory.
void ForEachPiece(const SharedBytes& bytes, const std::function<void(ByteView piece)>& visit);

}  // namespace rasterd
