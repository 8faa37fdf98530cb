#include "core/base/parallel.h"
#include "core/base/error.h"
#include "core/base/work_limits.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#ifdef RASTERD_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace rasterd {

namespace {

// oneTBB orders memory inside its library, where ThreadSanitizer cannot see it. So this file is
// built without instrumentation, and tells the sanitizer where threads hand work over.
#ifdef RASTERD_TSAN
void Publish(void* handover) { __tsan_release(handover); }
void Receive(void* handover) { __tsan_acquire(handover); }
#else
void Publish(void* /*handover*/) {}
void Receive(void* /*handover*/) {}
#endif

constinit thread_local bool is_alone = false;

void RunTasks(size_t count, const std::function<void()>& task) {
  if (count <= 1) {
    task();
    return;
  }
  const WorkLimits& limits = CurrentLimits();
  char start = 0;
  char end = 0;
  const auto run = [&](size_t /*index*/) {
    Receive(&start);
    {
      const WorkScope scope(limits);
      task();
    }
    Publish(&end);
  };
  Publish(&start);
  // Isolated, so that a waiting thread takes up no unrelated work from an outer loop.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(size_t{0}, count, run, tbb::simple_partitioner()); });
  Receive(&end);
}

// Keeps the exception of the lowest index, so that an error does not depend on timing.
class FirstFailure {
 public:
  template <class Work>
  void Try(size_t index, const Work& work) {
    if (index > index_) return;
    try {
      ThrowIfStopped();
      work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (index > index_) return;
      index_ = index;
      exception_ = std::current_exception();
    }
  }

  void Rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<size_t> index_ = SIZE_MAX;
  std::mutex mutex_;
  std::exception_ptr exception_;
};

// Indices that their owner takes from the front, and others from the back.
class alignas(64) Share {
 public:
  void Set(size_t begin, size_t end) {
    left_ = {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
  }

  std::optional<size_t> Take(bool from_front) {
    for (Range left = left_; left.begin < left.end;) {
      const Range rest =
          from_front ? Range{left.begin + 1, left.end} : Range{left.begin, left.end - 1};
      if (left_.compare_exchange_weak(left, rest)) return from_front ? left.begin : rest.end;
    }
    return std::nullopt;
  }

 private:
  struct alignas(8) Range {
    uint32_t begin, end;
  };
  std::atomic<Range> left_;
};

// An arena on loan. oneTBB frees one only after a worker has looked into it, so while the workers
// were busy, a new arena for each piece of work would pile up, at 7 kB each, and slow all others.
class BorrowedArena {
 public:
  explicit BorrowedArena(int threads) {
    const std::lock_guard lock(Idle().mutex);
    auto& arenas = Idle().by_threads;
    const auto idle = arenas.find(threads);
    loan_ = arenas.extract(idle != arenas.end() ? idle : arenas.emplace(threads, threads));
  }
  BorrowedArena(const BorrowedArena&) = delete;
  BorrowedArena& operator=(const BorrowedArena&) = delete;
  ~BorrowedArena() {
    const std::lock_guard lock(Idle().mutex);
    Idle().by_threads.insert(std::move(loan_));
  }

  void Run(const std::function<void()>& work) { loan_.mapped().execute(work); }

 private:
  using Arenas = std::multimap<int, tbb::task_arena>;
  struct Pool {
    std::mutex mutex;
    Arenas by_threads;
  };

  static Pool& Idle() {
    static Pool pool;
    return pool;
  }

  Arenas::node_type loan_;
};

}  // namespace

void ParallelForWorkers(size_t count, const std::function<void(size_t, size_t)>& body) {
  const size_t workers = WorkerCount();
  if (std::min(count, workers) <= 1) {
    for (size_t index = 0; index < count; ++index) {
      ThrowIfStopped();
      body(index, 0);
    }
    return;
  }
  std::vector<Share> shares(workers);
  for (size_t i = 0; i < workers; ++i) {
    shares[i].Set(count * i / workers, count * (i + 1) / workers);
  }
  FirstFailure failure;
  RunTasks(std::min(count, workers), [&] {
    const size_t worker = tbb::this_task_arena::current_thread_index();
    for (size_t step = 0; step < workers; ++step) {
      Share& share = shares[(worker + step) % workers];
      while (const std::optional<size_t> index = share.Take(step == 0)) {
        failure.Try(*index, [&] { body(*index, worker); });
      }
    }
  });
  failure.Rethrow();
}

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  FirstFailure failure;
  RunTasks(std::min(count, WorkerCount()), [&] {
    for (size_t index = next++; index < count; index = next++) {
      failure.Try(index, [&] { body(index); });
    }
  });
  failure.Rethrow();
}

void ParallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  ParallelFor((count + grain - 1) / grain,
              [&](size_t range) { body(range * grain, std::min(count, (range + 1) * grain)); });
}

size_t WorkerCount() { return is_alone ? 1 : tbb::this_task_arena::max_concurrency(); }

void RunWithThreads(int threads, const std::function<void()>& work) {
  struct Restorer {
    bool was_alone;
    ~Restorer() { is_alone = was_alone; }
  };
  const Restorer restorer = {std::exchange(is_alone, threads == 1)};
  if (threads == 1) return work();
  BorrowedArena(threads).Run(work);
}

}  // namespace rasterd
