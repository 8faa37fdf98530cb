#pragma once
#include <gtest/gtest.h>

#include "core/base/error.h"

namespace rasterd {

// The Error that `work` throws. The test fails if it throws none.
template <class Work>
Error ErrorOf(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no error was thrown";
  return {ErrorKind::kSystem, "", ""};
}

}  // namespace rasterd
