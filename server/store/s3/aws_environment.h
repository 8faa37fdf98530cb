#pragma once
#include <cstdlib>
#include <string>

#include "core/base/text.h"

namespace rasterd {

// An empty variable counts as unset.
inline std::string Variable(const char* name, const std::string& fallback = "") {
  const char* found = std::getenv(name);
  // A secret that was read from a file often ends in a line break.
  const std::string_view value = Trim(found == nullptr ? "" : found);
  return value.empty() ? fallback : std::string(value);
}

inline std::string AwsRegion() {
  return Variable("AWS_REGION", Variable("AWS_DEFAULT_REGION", "us-east-1"));
}

}  // namespace rasterd
