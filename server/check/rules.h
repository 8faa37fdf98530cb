#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "core/image/compare.h"

namespace rasterd {

// When two images count as a match. By default, only when they are equal.
struct Rules {
  Leniency leniency;
  double allowance = 0;  // of differing pixels
  bool allowance_is_percent = false;

  // Applies one option, by its name on the command line or in a query. Throws Error.
  void Set(std::string_view option, std::string_view value);

  [[nodiscard]] bool Allow(uint64_t differing, uint64_t total) const;
};

// An option with no value is on. Throws Error.
bool ReadSwitch(std::string_view option, std::string_view value);

}  // namespace rasterd
