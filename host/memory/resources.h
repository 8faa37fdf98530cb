#pragma once
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace rasterd {

// Both take the limits of the process's control group, and of those above it, into account.
// `root` stands before /proc and /sys.
int AvailableCpus(const std::string& root = "");
uint64_t AvailableMemory(const std::string& root = "");

// What `thumbs` and `check` may take, unless they are told.
uint64_t DefaultBatchMemory();
// What they may cache, beside a budget of this size.
inline uint64_t BatchCacheSize(uint64_t memory) { return std::min(memory / 16, uint64_t{1} << 30); }

// While the result lives, oneTBB runs this many threads, even on fewer CPUs. Starts none of them.
[[nodiscard]] std::shared_ptr<void> AllowThreads(int threads);

}  // namespace rasterd
