#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsFbx(ByteView bytes);
Model ReadFbx(const ModelFile& file);

}  // namespace rasterd
