#pragma once
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace rasterd {

// Runs each task on a thread and in a oneTBB arena of its own. oneTBB does not preempt, so in a
// shared arena a small render would wait for the large ones.
class TaskThreads {
 public:
  // `count` tasks run at a time, each with up to `arena_threads`, and `queue_limit` more may wait.
  TaskThreads(int count, int arena_threads, size_t queue_limit);

  // Returns false, and drops the task, if the queue is full. `work` runs, and then `finish`, once
  // the task's place is free again. Neither may throw.
  [[nodiscard]] bool TrySubmit(std::stop_token stop, std::function<void()> work,
                               std::function<void()> finish);

  // Runs only `finish`, on this thread, for each waiting task whose stop has been requested.
  void FinishStopped();

  [[nodiscard]] size_t Running() const;
  [[nodiscard]] size_t Waiting() const;

 private:
  struct Task {
    std::stop_token stop;
    std::function<void()> work;
    std::function<void()> finish;
  };

  void RunTasks(const std::stop_token& closing, int arena_threads);

  size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::list<Task> waiting_;
  size_t running_ = 0;
  std::vector<std::jthread> threads_;  // last, so that they end before the rest goes
};

}  // namespace rasterd
