#pragma once
#include <cstdint>
#include <string_view>

#include "proto/request.h"

// The one estimate of memory. It decides only which work starts side by side: limits are kept by
// counting, and work that was underestimated runs again with more.
namespace rasterd {

struct MemoryEstimate {
  uint64_t least;  // it certainly needs this much
  uint64_t usual;
};

// Without its models.
MemoryEstimate EstimateToDraw(const Request& request);
// What a model usually takes, from its format's name and its file's size.
uint64_t EstimateToLoad(std::string_view format, uint64_t file_bytes);

}  // namespace rasterd
