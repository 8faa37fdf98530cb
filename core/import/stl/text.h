#pragma once
#include "core/import/import.h"

namespace rasterd {

// False for a binary file whose header starts with "solid".
bool IsTextStl(ByteView bytes);
Model ReadTextStl(const ModelFile& file);

}  // namespace rasterd
