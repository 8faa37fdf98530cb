#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsOff(ByteView bytes);
Model ReadOff(const ModelFile& file);

}  // namespace rasterd
