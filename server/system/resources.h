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

// For a process that renders one scene at a time. Its heap then starts on huge pages, and keeps
// freed memory: page faults would otherwise take a third of a thumbnail's time.
void TuneHeapForRendering();

// For a process whose threads render many scenes. Each thread keeps a small frame's memory for the
// next, and large blocks go straight back to the system.
void TuneHeapForService();

// While the result lives, oneTBB runs this many threads, even on fewer CPUs. Starts none of them.
[[nodiscard]] std::shared_ptr<void> AllowThreads(int threads);

}  // namespace rasterd
