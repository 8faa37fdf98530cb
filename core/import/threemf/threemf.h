#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsThreeMf(ByteView bytes);
Model ReadThreeMf(const ModelFile& file);

}  // namespace rasterd
