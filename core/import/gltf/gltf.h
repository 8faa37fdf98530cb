#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsGltf(ByteView bytes);
bool IsGlb(ByteView bytes);

// Either form of glTF 2.0. Its default scene is what is drawn.
Model ReadGltf(const ModelFile& file);

}  // namespace rasterd
