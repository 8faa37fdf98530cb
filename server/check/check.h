#pragma once
#include <optional>
#include <string>

#include "host/files/recipe.h"
#include "server/check/result.h"
#include "server/check/suite.h"

namespace rasterd {

struct CheckOptions {
  std::string folder;
  Selection selection;
  Recipe recipe;        // its template counts only where the selection is of models
  uint64_t memory = 0;  // in bytes, for the scenes that are checked together
  Update update = Update::kNone;
  std::optional<std::string> report;
};

// Checks the scenes in parallel, on the caller's oneTBB arena, and writes the report. Throws an
// Error for whatever is wrong with the whole run.
CheckResult RunCheck(const CheckOptions& options);

}  // namespace rasterd
