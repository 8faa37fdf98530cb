#pragma once
#include <cstddef>

#include "core/base/error.h"

namespace rasterd {

// For a loop over primitives, which may be millions in one tile and take some microseconds each.
// Calls ThrowIfStopped at every 2048th step, and so never in an ordinary tile.
inline void ThrowIfStoppedAt(size_t step) {
  constexpr size_t kStepsBetween = 2048;
  if (step % kStepsBetween == kStepsBetween - 1) [[unlikely]] {
    ThrowIfStopped();
  }
}

}  // namespace rasterd
