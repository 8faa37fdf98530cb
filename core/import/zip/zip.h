#pragma once
#include "core/import/import.h"

namespace rasterd {

// Reads the model that ModelFile::member names, or else the largest. Its side files come from the
// archive alone.
Model ReadZip(const ModelFile& file);

}  // namespace rasterd
