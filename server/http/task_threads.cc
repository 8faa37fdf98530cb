#include "server/http/task_threads.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace rasterd {

TaskThreads::TaskThreads(int count, int arena_threads, size_t queue_limit)
    : capacity_(count + queue_limit) {
  for (int i = 0; i < count; ++i) {
    threads_.emplace_back([this, arena_threads](const std::stop_token& closing) {
      RunTasks(closing, arena_threads);
    });
  }
}

bool TaskThreads::TrySubmit(std::stop_token stop, std::function<void()> work,
                            std::function<void()> finish) {
  {
    const std::lock_guard lock(mutex_);
    if (running_ + waiting_.size() >= capacity_) return false;
    waiting_.push_back({std::move(stop), std::move(work), std::move(finish)});
  }
  submitted_.notify_one();
  return true;
}

void TaskThreads::FinishStopped() {
  std::list<Task> stopped;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = waiting_.begin(); next != waiting_.end();) {
      const auto task = next++;
      if (task->stop.stop_requested()) stopped.splice(stopped.end(), waiting_, task);
    }
  }
  for (const Task& task : stopped) task.finish();
}

size_t TaskThreads::Running() const {
  const std::lock_guard lock(mutex_);
  return running_;
}

size_t TaskThreads::Waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

void TaskThreads::RunTasks(const std::stop_token& closing, int arena_threads) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!submitted_.wait(lock, closing, [this] { return !waiting_.empty(); })) return;
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    // A core that another task has would give this one only the wait for a helper's turn.
    const auto others = static_cast<int>(running_++);
    lock.unlock();

    RunWithThreads(std::max(1, arena_threads - others), task.work);

    lock.lock();
    --running_;
    lock.unlock();
    task.finish();
  }
}

}  // namespace rasterd
