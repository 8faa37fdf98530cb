#include "server/queue/runners.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "server/queue/run_job.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

// How often leases are renewed, and an idle runner looks for work that it was not told of.
constexpr Milliseconds kTick(1000);
constexpr Milliseconds kSecondLook(25);
constexpr std::chrono::hours kSweepInterval(1);
constexpr int kBatchNiceness = 15;

constexpr Metrics::Family kEnded = {"rasterd_jobs_ended_total", Metrics::Type::kCounter,
                                    "Jobs that this process ran to an end."};

}  // namespace

Runners::Runners(ServiceState& state, RunnerOptions options, Queue::Watcher on_change)
    : state_(state), options_(std::move(options)), on_change_(std::move(on_change)) {
  state_.backend.Records().Watch([this](const std::string& id) { OnChange(id); });
  if (options_.kind == ProcessKind::kStandalone) {
    // Two at least, so that one long job does not hold up all others.
    StartPool({Lane::kSingle}, std::max(2, options_.threads), 0);
    StartPool({Lane::kBatch}, options_.threads, kBatchNiceness);
  } else if (options_.kind == ProcessKind::kWorker) {
    StartPool({Lane::kSingle, Lane::kBatch}, options_.threads, 0);
  }
  threads_.emplace_back([this](const std::stop_token& quit) { KeepLeases(quit); });
  if (options_.kind != ProcessKind::kWorker) {
    threads_.emplace_back([this](const std::stop_token& quit) { ClearAway(quit); });
  }
}

Runners::~Runners() {
  Close();
  {
    const std::lock_guard lock(mutex_);
    for (Run& run : runs_) run.stop.request_stop();
  }
  quitting_.request_stop();
  threads_.clear();
  state_.backend.Records().Watch({});
}

void Runners::StartPool(std::vector<Lane> lanes, int size, int niceness) {
  RunnerPool& pool = pools_.emplace_back();
  pool.lanes = std::move(lanes);
  for (int i = 0; i < size; ++i) {
    threads_.emplace_back([this, &pool, niceness] {
      // On Linux this is the thread's alone, and its children's.
      setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
      while (const auto run = AwaitJob(pool)) {
        try {
          Complete(**run);
        } catch (const std::exception&) {
          LogCurrentError("Cannot finish a job for now", (*run)->job.id);
        }
        const std::lock_guard lock(mutex_);
        runs_.erase(*run);
        // The lookout may have been waiting for this job's memory.
        if (std::exchange(held_back_, false)) ++changes_;
        changed_.notify_all();
      }
    });
  }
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

std::optional<Job> Runners::Claim(const RunnerPool& pool) {
  try {
    // Else an outage of the store would pass every job through this process.
    if (store_in_doubt_) {
      const WorkScope scope({quitting_.get_token()});
      state_.backend.Check();
    }
    store_in_doubt_ = false;
    std::optional<Job> job;
    std::exception_ptr fault;
    for (const Lane lane : pool.lanes) {
      try {
        if (!job) job = state_.backend.Records().Claim(lane);
      } catch (const Error&) {
        fault = std::current_exception();  // the next lane may work
      }
    }
    if (fault && !job) std::rethrow_exception(fault);
    if (cannot_claim_.exchange(false)) Log(LogLevel::kInfo, "Taking jobs again");
    return job;
  } catch (const std::exception&) {
    if (!cannot_claim_.exchange(true)) LogCurrentError("Cannot take jobs for now");
    return std::nullopt;
  }
}

std::optional<std::list<Runners::Run>::iterator> Runners::AwaitJob(RunnerPool& pool) {
  const std::lock_guard lookout(pool.lookout);
  std::unique_lock lock(mutex_);
  Milliseconds pause = kTick;
  while (!closed_) {
    const uint64_t seen = changes_;
    // Another worker may have the memory.
    held_back_ = options_.kind == ProcessKind::kWorker && state_.memory.IsAwaited();
    if (!held_back_) {
      lock.unlock();
      std::optional<Job> job = Claim(pool);
      lock.lock();
      if (job) {
        const auto run = runs_.insert(runs_.end(), {std::move(*job)});
        if (closed_) run->stop.request_stop();
        return run;
      }
    }
    const bool is_told =
        changed_.wait_for(lock, pause, [&] { return closed_ || changes_ != seen; });
    // Among NATS's replicas, a hint can overtake the message that it tells of.
    pause =
        is_told && options_.kind == ProcessKind::kWorker ? kSecondLook : std::min(4 * pause, kTick);
  }
  return std::nullopt;
}

// Waits out an outage: that keeps the job's results, and shows the queue that this process lives.
void Runners::Release(const Run& run, const Ending& ending) {
  for (;;) {
    try {
      state_.backend.Records().Release(run.job, ending);
      return;
    } catch (const Error&) {
      std::unique_lock lock(mutex_);
      if (changed_.wait_for(lock, kTick, [this] { return closed_; })) throw;
    }
  }
}

void Runners::Complete(const Run& run) {
  const Job& job = run.job;
  const std::stop_token stop = run.stop.get_token();
  const int threads = job.batch.empty() ? options_.threads : 1;
  Ending ending;
  if (job.interrupted) {
    Log(LogLevel::kWarning, "Running an interrupted job again", {{"job", job.id}});
    std::unique_lock alone(second_try_, std::defer_lock);
    if (job.deaths > 0) alone.lock();
    std::vector<std::string> arguments = options_.child_arguments;
    arguments.push_back(fmt::format("--threads={}", threads));
    ending = RunJobInChild(state_, std::move(arguments), job, stop, *run.clock);
  } else {
    RunWithThreads(threads, [&] { ending = RunJob(state_, job, stop, *run.clock); });
  }

  const Seconds taken = Clock::now() - run.start;
  if (!HasEnded(ending.status) && !ending.postponed &&
      run.clock->Elapsed() >= options_.job_timeout) {
    ending =
        Failure(state_, {ErrorKind::kStopped, "deadline_exceeded",
                         fmt::format("The job took longer than {} s, the service's --job-timeout.",
                                     options_.job_timeout.count())});
  }
  if (ending.postponed) store_in_doubt_ = true;
  Release(run, ending);
  if (job.interrupted) {
    for (const std::string& id : {job.id, job.batch}) on_change_(id);
  }
  const WorkScope scope({quitting_.get_token()});
  state_.backend.Tidy(job);

  const std::optional<Job> after = state_.backend.Records().FindJob(job.id);
  if (!after || !HasEnded(after->status)) return;
  const std::string_view status = NameOf(after->status);
  state_.metrics.Record(kEnded, Label("status", status));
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
        const bool late = run.clock->Elapsed() >= options_.job_timeout;
        if (!state_.backend.Records().Renew(run.job) || late) run.stop.request_stop();
      } catch (const std::exception&) {
        LogCurrentError("Cannot renew a job's lease", run.job.id);
      }
    }
  }
}

void Runners::ClearAway(const std::stop_token& quit) {
  const WorkScope scope({quit});
  const Backend& backend = state_.backend;
  const auto retention = std::chrono::duration_cast<Milliseconds>(options_.retention);
  Clock::time_point next_expiry;
  Clock::time_point next_sweep;
  Milliseconds empty_at{};
  while (!quit.stop_requested()) {
    if (const Milliseconds now = backend.Records().EmptyAt(); now != empty_at) {
      if (empty_at != Milliseconds()) {
        Log(LogLevel::kError, "The queue has lost its jobs and batches. Taking back the assets");
      }
      empty_at = now;
      next_expiry = next_sweep = {};
    }
    try {
      if (Clock::now() >= next_expiry) {
        next_expiry = Clock::now() + std::min(retention, 60 * kTick);
        while (!quit.stop_requested() &&
               backend.Remove(backend.Records().Expire(Now() - retention))) {
        }
        if (options_.kind == ProcessKind::kStandalone) state_.data.KeepReserve();
        if (Clock::now() >= next_sweep) {
          // A cluster's servers may not have been there yet.
          backend.Check();
          next_sweep = Clock::now() + kSweepInterval;
          backend.Sweep(quit, retention);
        }
      }
      backend.FinishRemoving(quit);
    } catch (const std::exception&) {
      if (!quit.stop_requested()) LogCurrentError("Cannot clear away old results");
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, quit, std::min(retention, kTick), [] { return false; });
  }
}

}  // namespace rasterd
