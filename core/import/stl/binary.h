#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsBinaryStl(ByteView bytes);
Model ReadBinaryStl(const ModelFile& file);

}  // namespace rasterd
