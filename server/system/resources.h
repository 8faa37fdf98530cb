#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace rasterd {

// Both take the limits of the process's control group, and of those above it, into account.
// `root` stands before /proc and /sys.
int AvailableCpus(const std::string& root = "");
uint64_t AvailableMemory(const std::string& root = "");

// An estimate of the most memory that a model takes, from its format's name and its file's size.
uint64_t MemoryToLoad(std::string_view format, uint64_t file_bytes);

// While the result lives, oneTBB runs this many threads, even on fewer CPUs. Starts none of them.
[[nodiscard]] std::shared_ptr<void> AllowThreads(int threads);

}  // namespace rasterd
