#include "server/thumbs/workers.h"

#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "host/files/errors.h"
#include "host/memory/memory_budget.h"
#include "server/system/heap.h"

namespace rasterd {
namespace {

constexpr int kPollMilliseconds = 50;
constexpr const char* kKilledCode = "out_of_memory";

// A worker has its own copy of the tasks, from the fork.
struct Assignment {
  size_t task;
  int64_t threads;
  uint64_t memory;  // the most that it may take
};
using AssignmentBytes = std::array<uint8_t, sizeof(Assignment)>;

class Worker {
 public:
  // `serve` runs in the new process.
  explicit Worker(const std::function<void(int channel)>& serve) {
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw FileError("start", "a worker");
    }
    channel_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw FileError("start", "a worker");
    if (pid_ != 0) return;

    // Its own group: Ctrl-C is the parent's to handle, and a kill also reaches a reader's process.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTTOU, SIG_IGN);
    // It keeps neither the journal's lock nor the channels of other workers.
    for (int number = STDERR_FILENO + 1; number < far_end.Number(); ++number) close(number);
    closefrom(far_end.Number() + 1);
    serve(far_end.Number());
    std::_Exit(0);
  }
  ~Worker() { End(); }

  [[nodiscard]] int Channel() const { return channel_.Number(); }

  // Returns the wait status, which tells the cause if it had already died.
  int End() {
    int status = 0;
    if (pid_ <= 0) return status;
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

  std::optional<Assignment> assignment;  // none while it is idle
  Stopwatch busy;

 private:
  pid_t pid_ = 0;
  Descriptor channel_;
};

class Scheduler {
 public:
  Scheduler(std::vector<WorkerTask> tasks, const WorkerLimits& limits,
            const WorkerCallbacks& callbacks)
      : tasks_(std::move(tasks)), limits_(limits), callbacks_(callbacks) {
    for (size_t task = 0; task < tasks_.size(); ++task) {
      tasks_[task].memory = std::clamp(tasks_[task].memory, EqualShare(), limits_.memory);
      waiting_.push_back(task);
    }
  }

  void Run() {
    while (callbacks_.goes_on()) {
      while (StartNext()) {
      }
      if (threads_in_use_ == 0) return;
      Collect();
    }
  }

 private:
  // What any task may take, and so what any worker's heap may keep.
  [[nodiscard]] uint64_t EqualShare() const { return limits_.memory / limits_.threads; }

  [[nodiscard]] Record MakeWithin(uint64_t memory, const std::string& model) const {
    MemoryBudget budget(memory, "--memory");
    Record record;
    try {
      Reservation(budget, Reservation::Use::kTask).Run({}, [&] {
        record = callbacks_.make(model);
        // With all the memory, only fewer threads can still help.
        if (record.error_code == kMemoryLimitCode && memory == limits_.memory) ThrowIfStopped();
      });
    } catch (const MemoryShortage&) {
      // The record tells of it.
    }
    return record;
  }

  void Serve(int channel) const noexcept {
    TuneHeapForRendering();
    for (AssignmentBytes bytes; ReadAll(channel, bytes) == std::ssize(bytes);) {
      const auto assignment = std::bit_cast<Assignment>(bytes);
      const WorkerTask& task = tasks_[assignment.task];
      Record record;
      RunWithThreads(static_cast<int>(assignment.threads),
                     [&] { record = MakeWithin(assignment.memory, task.model); });
      if (assignment.memory > EqualShare()) malloc_trim(0);
      if (!WriteRecord(channel, record)) return;
    }
  }

  // Whole models on single threads waste the least. More threads go to a task that keeps others out
  // by its memory, and to each of the last few.
  [[nodiscard]] int64_t ThreadsFor(const WorkerTask& task) const {
    const int64_t free = limits_.threads - threads_in_use_;
    const auto by_memory = static_cast<int64_t>(limits_.threads * task.memory / limits_.memory);
    return std::clamp<int64_t>(std::max(by_memory, free / std::ssize(waiting_)), 1, free);
  }

  bool StartNext() {
    if (waiting_.empty() || threads_in_use_ == limits_.threads) return false;
    const WorkerTask& task = tasks_[waiting_.front()];
    if (memory_in_use_ + task.memory > limits_.memory) return false;

    auto worker =
        std::ranges::find_if(workers_, [](const Worker& each) { return !each.assignment; });
    if (worker == workers_.end()) {
      worker = workers_.emplace(worker, [this](int channel) { Serve(channel); });
    }
    worker->assignment = {waiting_.front(), ThreadsFor(task), task.memory};
    worker->busy = {};
    waiting_.pop_front();
    threads_in_use_ += worker->assignment->threads;
    memory_in_use_ += task.memory;
    // What idle workers keep is part of such a task's share.
    if (task.memory > EqualShare()) {
      workers_.remove_if([](const Worker& each) { return !each.assignment; });
    }
    // If it has died, Collect finds out.
    static_cast<void>(
        WriteAll(worker->Channel(), std::bit_cast<AssignmentBytes>(*worker->assignment)));
    return true;
  }

  void Collect() {
    std::vector<pollfd> channels;
    for (const Worker& worker : workers_) channels.push_back({worker.Channel(), POLLIN, 0});
    if (poll(channels.data(), channels.size(), kPollMilliseconds) < 0) return;

    auto worker = workers_.begin();
    for (const pollfd& channel : channels) {
      worker = Attend(*worker, channel.revents != 0) ? std::next(worker) : workers_.erase(worker);
    }
  }

  // Returns whether the worker is still of use.
  bool Attend(Worker& worker, bool readable) {
    if (!worker.assignment) return !readable;
    const bool late = worker.busy.Seconds() > limits_.seconds;
    if (!readable && !late) return true;

    const Assignment assignment = *std::exchange(worker.assignment, std::nullopt);
    WorkerTask& task = tasks_[assignment.task];
    threads_in_use_ -= assignment.threads;
    memory_in_use_ -= task.memory;
    std::optional<Record> record = readable ? ReadRecord(worker.Channel()) : std::nullopt;
    const bool lives = record.has_value();
    if (!lives) {
      const int status = worker.End();
      record = Record::Failure(task.model, readable ? Death(status) : Timeout());
    }
    const bool lacked_memory =
        record->error_code == kMemoryLimitCode || record->error_code == kKilledCode;
    if (lacked_memory && task.memory < limits_.memory) {
      // The estimate was wrong, so it gets one more try, alone.
      task.memory = limits_.memory;
      waiting_.push_back(assignment.task);
    } else {
      callbacks_.done(task, std::move(*record));
    }
    return lives;
  }

  static Error Death(int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
      return {ErrorKind::kSystem, kKilledCode, "Its worker was killed, probably for memory."};
    }
    return {ErrorKind::kSystem, "crashed",
            fmt::format("Its worker ended: {}.", WIFSIGNALED(status)
                                                     ? strsignal(WTERMSIG(status))
                                                     : "its program or its disk failed")};
  }

  [[nodiscard]] Error Timeout() const {
    return {ErrorKind::kStopped, "timeout",
            fmt::format("It took longer than {} s. Allow more with --timeout.", limits_.seconds)};
  }

  std::vector<WorkerTask> tasks_;
  const WorkerLimits& limits_;
  const WorkerCallbacks& callbacks_;
  std::deque<size_t> waiting_;
  std::list<Worker> workers_;
  int64_t threads_in_use_ = 0;
  uint64_t memory_in_use_ = 0;
};

}  // namespace

void RunInWorkers(std::vector<WorkerTask> tasks, const WorkerLimits& limits,
                  const WorkerCallbacks& callbacks) {
  Scheduler(std::move(tasks), limits, callbacks).Run();
}

}  // namespace rasterd
