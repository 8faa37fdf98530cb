#pragma once
#include "core/import/import.h"

namespace rasterd {

// Binary STL has no signature, so this also takes a file whose records merely look like facets.
bool IsStl(ByteView bytes);
Model ReadStl(const ModelFile& file);

}  // namespace rasterd
