#pragma once
#include <optional>

#include "core/base/error.h"

namespace rasterd {

// Runs a step that the picture can do without, and returns the Error that a defect of the file
// gave, if any. A passed limit or a stop is still thrown.
template <class Step>
std::optional<Error> DefectOf(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid) throw;
    return error;
  }
}

}  // namespace rasterd
