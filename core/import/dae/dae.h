#pragma once
#include "core/import/import.h"

namespace rasterd {

bool IsDae(ByteView bytes);

// COLLADA 1.4 and 1.5.
Model ReadDae(const ModelFile& file);

struct MeasuredModel {
  Model model;
  double meters = 1;  // in its unit
};
MeasuredModel ReadMeasuredDae(const ModelFile& file);

}  // namespace rasterd
