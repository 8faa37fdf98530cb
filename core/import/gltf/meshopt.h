#pragma once
#include "core/base/buffer.h"
#include "core/import/gltf/field.h"

namespace rasterd::gltf {

// The most bytes from one element of a packed buffer view to the next.
inline constexpr size_t kMaxStride = 256;

// Unpacks a buffer view, as its KHR_ or EXT_meshopt_compression object describes it.
Bytes DecodeMeshopt(const Field& extension, ByteView packed);

}  // namespace rasterd::gltf
