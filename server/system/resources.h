#pragma once
#include <cstdint>
#include <memory>
#include <string>

namespace rasterd {

// Both take the limits of the process's control group, and of those above it, into account.
// `root` stands before /proc and /sys.
int AvailableCpus(const std::string& root = "");
uint64_t AvailableMemory(const std::string& root = "");

// For a process that renders one scene at a time. Its heap then starts on huge pages, and keeps
// freed memory: page faults would otherwise take a third of a thumbnail's time.
void TuneHeapForRendering();

// While the result lives, oneTBB runs this many threads, even on fewer CPUs. Starts none of them.
[[nodiscard]] std::shared_ptr<void> AllowThreads(int threads);

}  // namespace rasterd
