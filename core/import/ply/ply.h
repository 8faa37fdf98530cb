#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsPly(ByteView bytes);
Model ReadPly(const ModelFile& file);

}  // namespace rasterd
