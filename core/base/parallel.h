#pragma once
#include <cstddef>
#include <functional>

namespace rasterd {

// Every parallel loop goes through these, on the caller's oneTBB arena and under its WorkLimits,
// which are checked before each index. An exception cancels the loop, and the one from the lowest
// index reaches the caller.

// Calls body(i) for each i below `count`. Idle threads claim indices in rising order.
void ParallelFor(size_t count, const std::function<void(size_t index)>& body);

// For the stages of a frame. Each thread starts on its own share of the indices, the same share in
// every loop, and only then helps the others: so it mostly finds its data in its own cache.
// `worker` is below WorkerCount(), for scratch memory.
void ParallelForWorkers(size_t count, const std::function<void(size_t index, size_t worker)>& body);

// Calls body(begin, end) for consecutive ranges of `grain`, whatever the number of threads.
void ParallelRanges(size_t count, size_t grain,
                    const std::function<void(size_t begin, size_t end)>& body);

// How many threads the caller's arena may use.
size_t WorkerCount();

// Runs `work` on this thread, in an arena of its own with `threads` threads in all. With one,
// oneTBB is not entered at all, as a process that was forked may need.
void RunWithThreads(int threads, const std::function<void()>& work);

}  // namespace rasterd
