#pragma once
#include "core/import/import.h"

namespace rasterd {

// Reads the model that ModelFile::member names, else what a ZAE's or KMZ's index names, else the
// largest. Its side files come from the archive alone. If it has no model of its own, the zips
// within it count as folders.
Model ReadZip(const ModelFile& file);

}  // namespace rasterd
