#include "server/jobs/runners.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "server/jobs/run_job.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

constexpr Milliseconds kLease(10'000);
// How often leases are renewed, and an idle runner looks for work that it was not told of.
constexpr Milliseconds kTick(1000);
constexpr std::chrono::hours kSweepInterval(1);
constexpr int kBatchNiceness = 15;

constexpr Metrics::Family kEnded = {"rasterd_jobs_ended_total", Metrics::Type::kCounter,
                                    "Jobs that this process ran to an end."};

}  // namespace

Runners::Runners(Workshop& workshop, RunnerOptions options, Queue::Watcher on_change)
    : workshop_(workshop), options_(std::move(options)), on_change_(std::move(on_change)) {
  workshop_.backend.Records().Watch([this](const std::string& id) { OnChange(id); });
  // Two at least, so that one long job does not hold up all others.
  for (int i = 0; i < std::max(2, options_.threads); ++i) {
    threads_.emplace_back([this] { RunLane(Lane::kSingle); });
  }
  for (int i = 0; i < options_.threads; ++i) {
    threads_.emplace_back([this] {
      // On Linux this is the thread's alone, and its children's.
      setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kBatchNiceness);
      RunLane(Lane::kBatch);
    });
  }
  threads_.emplace_back([this](const std::stop_token& quit) { KeepLeases(quit); });
  threads_.emplace_back([this](const std::stop_token& quit) { ClearAway(quit); });
}

Runners::~Runners() {
  Close();
  const std::lock_guard lock(mutex_);
  for (Run& run : runs_) run.stop.request_stop();
}

void Runners::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

bool Runners::IsIdle() const {
  const std::lock_guard lock(mutex_);
  return runs_.empty();
}

void Runners::OnChange(const std::string& id) {
  {
    const std::lock_guard lock(mutex_);
    ++changes_;
    leases_in_doubt_ |= std::ranges::any_of(
        runs_, [&](const Run& run) { return run.job.id == id || run.job.batch == id; });
  }
  changed_.notify_all();
  on_change_(id);
}

void Runners::RunLane(Lane lane) {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    const uint64_t seen = changes_;
    lock.unlock();
    bool ran = false;
    try {
      ran = RunNext(lane);
    } catch (const std::exception&) {
      LogCurrentError("Cannot run a job for now");
    }
    lock.lock();
    if (!ran) changed_.wait_for(lock, kTick, [&] { return closed_ || changes_ != seen; });
  }
}

bool Runners::RunNext(Lane lane) {
  std::optional<Job> job = workshop_.backend.Records().Claim(lane, kLease);
  if (!job) return false;
  std::unique_lock lock(mutex_);
  const auto run = runs_.insert(runs_.end(), {std::move(*job)});
  if (closed_) run->stop.request_stop();
  lock.unlock();
  const std::shared_ptr<void> leave(nullptr, [&](void* /*nothing*/) {
    const std::lock_guard leaving(mutex_);
    runs_.erase(run);
  });
  Complete(*run);
  return true;
}

void Runners::Complete(const Run& run) {
  const Job& job = run.job;
  const std::stop_token stop = run.stop.get_token();
  const int threads = job.batch.empty() ? options_.threads : 1;
  std::optional<Ending> ending;
  if (job.interrupted) {
    std::unique_lock alone(second_try_, std::defer_lock);
    if (job.deaths > 0) alone.lock();
    std::vector<std::string> arguments = options_.child_arguments;
    arguments.push_back(fmt::format("--threads={}", threads));
    ending = RunJobInChild(workshop_, std::move(arguments), job, stop);
  } else {
    RunWithThreads(threads, [&] { ending = RunJob(workshop_, job, stop); });
  }

  const Seconds taken = Clock::now() - run.start;
  if (ending && !HasEnded(ending->status) && taken >= options_.job_timeout) {
    ending = Failure(workshop_,
                     {ErrorKind::kStopped, "deadline_exceeded",
                      fmt::format("The job took longer than {} s, the service's --job-timeout.",
                                  options_.job_timeout.count())});
  }
  if (ending) {
    workshop_.backend.Release(job, *ending);
  } else {
    for (const std::string& id : {job.id, job.batch}) on_change_(id);
  }

  const std::optional<Job> after = workshop_.backend.Records().FindJob(job.id);
  if (!after || !HasEnded(after->status)) return;
  const std::string_view status = NameOf(after->status);
  workshop_.metrics.Record(kEnded, Label("status", status));
  Log(after->status == JobStatus::kFailed ? LogLevel::kWarning : LogLevel::kInfo, "Job ended",
      {{"job", job.id},
       {"status", status},
       {"ms", std::round(taken.count() * 1000)},
       {"error", after->error}});
}

void Runners::KeepLeases(const std::stop_token& quit) {
  while (!quit.stop_requested()) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, quit, kTick, [this] { return leases_in_doubt_; });
    leases_in_doubt_ = false;
    std::list<Run> runs = runs_;
    lock.unlock();
    for (Run& run : runs) {
      try {
        const bool late = Clock::now() - run.start >= options_.job_timeout;
        if (!workshop_.backend.Records().Renew(run.job, kLease) || late) run.stop.request_stop();
      } catch (const std::exception&) {
        LogCurrentError("Cannot renew a job's lease");
      }
    }
  }
}

void Runners::ClearAway(const std::stop_token& quit) {
  const Backend& backend = workshop_.backend;
  const auto retention = std::chrono::duration_cast<Milliseconds>(options_.retention);
  for (Clock::time_point next_sweep; !quit.stop_requested();) {
    try {
      while (!quit.stop_requested() &&
             backend.Remove(backend.Records().Expire(Now() - retention))) {
      }
      workshop_.data.KeepReserve();
      if (Clock::now() >= next_sweep) {
        next_sweep = Clock::now() + kSweepInterval;
        backend.Sweep(quit);
      }
    } catch (const std::exception&) {
      if (!quit.stop_requested()) LogCurrentError("Cannot clear away old results");
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, quit, std::min(retention, 60 * kTick), [] { return false; });
  }
}

}  // namespace rasterd
