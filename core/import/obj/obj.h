#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsObj(ByteView bytes);
Model ReadObj(const ModelFile& file);

}  // namespace rasterd
