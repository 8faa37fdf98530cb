#include "core/base/parallel.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace rasterd {

void ParallelForWorkers(size_t count, const std::function<void(size_t, size_t)>& body) {
  const size_t workers = std::min(count, WorkerCount());
  if (workers <= 1) {
    for (size_t index = 0; index < count; ++index) body(index, 0);
    return;
  }
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  size_t failed_index = count;
  const auto claim_indices = [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) {
      try {
        body(index, worker);
      } catch (...) {
        // Every lower index was claimed before, so the lowest failure is the same in each run.
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  // Isolated, so that a waiting thread takes up no unrelated work from an outer loop.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(size_t{0}, workers, claim_indices, tbb::simple_partitioner()); });
  if (failure) std::rethrow_exception(failure);
}

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  ParallelForWorkers(count, [&](size_t index, size_t /*worker*/) { body(index); });
}

void ParallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  ParallelFor((count + grain - 1) / grain,
              [&](size_t range) { body(range * grain, std::min(count, (range + 1) * grain)); });
}

size_t WorkerCount() { return tbb::this_task_arena::max_concurrency(); }

void RunWithThreads(int threads, const std::function<void()>& work) {
  tbb::task_arena(threads).execute(work);
}

}  // namespace rasterd
