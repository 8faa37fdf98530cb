#pragma once
#include <algorithm>
#include <atomic>
#include <functional>

#include "core/base/parallel.h"
#include "server/system/resources.h"

namespace rasterd {

// A ParallelFor over large tasks. Only as many run at once as there are gibibytes of memory, and
// the other threads help inside those.
inline void RunInLanes(size_t count, const std::function<void(size_t index)>& task) {
  std::atomic<size_t> next = 0;
  const size_t lanes = std::clamp<size_t>(AvailableMemory() >> 30, 1, WorkerCount());
  ParallelFor(std::min(lanes, count), [&](size_t /*lane*/) {
    for (size_t index = next++; index < count; index = next++) task(index);
  });
}

}  // namespace rasterd
