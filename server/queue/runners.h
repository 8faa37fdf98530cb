#pragma once
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/queue/service_state.h"
#include "server/system/seconds.h"

namespace rasterd {

// A cluster's front end runs no jobs, and its worker does nothing else.
enum class ProcessKind { kStandalone, kFrontEnd, kWorker };

struct RunnerOptions {
  int threads = 1;
  Seconds job_timeout{};                     // for one run, by its JobClock
  Seconds retention{};                       // of a job or batch, from its end
  std::vector<std::string> child_arguments;  // as RunJobInChild takes them
  ProcessKind kind = ProcessKind::kStandalone;
};

// The threads that claim and run jobs, renew their leases, and clear away what has expired.
//
// Single jobs may use all the threads. A batch's jobs run side by side, each on one thread of low
// priority and none on oneTBB's, so that they hardly delay a client who waits. A worker has no
// such clients: it runs one job for each thread, single ones first, and leaves the rest to others.
class Runners {
 public:
  // `on_change` becomes the queue's watcher, and also hears of jobs that ended in a child.
  Runners(ServiceState& state, RunnerOptions options, Queue::Watcher on_change);
  // Gives back the jobs that are running.
  ~Runners();

  // No further job starts.
  void Close();
  [[nodiscard]] bool IsIdle() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Run {
    Job job;
    Clock::time_point start = Clock::now();
    std::stop_source stop;
    std::shared_ptr<JobClock> clock = std::make_shared<JobClock>();
  };

  // Threads that serve the same lanes. One at a time looks for a job, so a hint wakes only one.
  struct RunnerPool {
    std::vector<Lane> lanes;
    std::mutex lookout;
  };

  void StartPool(std::vector<Lane> lanes, int size, int niceness);
  void OnChange(const std::string& id);
  // Gives nothing once closed.
  std::optional<std::list<Run>::iterator> AwaitJob(RunnerPool& pool);
  std::optional<Job> Claim(const RunnerPool& pool);
  void Complete(const Run& run);
  void Release(const Run& run, const Ending& ending);
  void KeepLeases(const std::stop_token& quit);
  void ClearAway(const std::stop_token& quit);

  ServiceState& state_;
  RunnerOptions options_;
  Queue::Watcher on_change_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  uint64_t changes_ = 0;
  bool leases_in_doubt_ = false;
  bool held_back_ = false;
  bool closed_ = false;
  std::list<Run> runs_;
  std::list<RunnerPool> pools_;
  std::atomic<bool> store_in_doubt_ = true;
  std::atomic<bool> cannot_claim_ = false;  // was logged
  std::mutex second_try_;                   // a job whose process has died runs alone

  std::stop_source quitting_;  // ends waits for the store that belong to no run
  std::vector<std::jthread> threads_;
};

}  // namespace rasterd
