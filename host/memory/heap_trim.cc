#include "host/memory/heap_trim.h"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace rasterd {
namespace {

constexpr std::chrono::seconds kIdleTime(3);

std::atomic<uint64_t> freed_since_trim = 0;

}  // namespace

void NoteFreed(uint64_t bytes) noexcept { freed_since_trim += bytes; }

void TrimHeapTo(uint64_t spare) {
  if (freed_since_trim <= spare) return;
  // Most of it was used again, and the heap cannot hold more than the process ever had.
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  if (std::cmp_less_equal(usage.ru_maxrss * 1024, spare)) return;
  freed_since_trim = 0;
  malloc_trim(0);
}

std::jthread TrimHeapWhenIdle() {
  return std::jthread([](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    uint64_t seen = 0;
    while (!stopped.wait_for(lock, stop, kIdleTime, [&] { return stop.stop_requested(); })) {
      if (const uint64_t freed = freed_since_trim; std::exchange(seen, freed) == freed)
        TrimHeapTo(0);
    }
  });
}

}  // namespace rasterd
