#include "python/gil_free.h"

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "python/ctrl_c.h"

namespace rasterd {
namespace {

namespace py = pybind11;

// Counts the threads that work. While one thread has closed it, no other enters. Nothing waits at
// it while it holds the GIL.
class Gate {
 public:
  using Ticket = std::list<std::stop_source>::iterator;

  Ticket Enter(const std::stop_source& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return IsOpenToCaller(); });
    return working_.insert(working_.end(), stop);
  }

  void Leave(Ticket ticket) {
    const std::lock_guard lock(mutex_);
    working_.erase(ticket);
    if (closer_) changed_.notify_all();
  }

  // To close it for good stops the work. After that, a thread that forks has nothing to wait for.
  void Close(bool for_good) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return IsOpenToCaller() || is_closed_for_good_; });
    if (!is_closed_for_good_) closer_ = std::this_thread::get_id();
    if (for_good) {
      is_closed_for_good_ = true;
      for (const std::stop_source& stop : working_) stop.request_stop();
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return working_.empty(); });
  }

  void Open() {
    const std::lock_guard lock(mutex_);
    if (!is_closed_for_good_) closer_.reset();
    changed_.notify_all();
  }

 private:
  [[nodiscard]] bool IsOpenToCaller() const {
    return !closer_ || closer_ == std::this_thread::get_id();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<std::stop_source> working_;
  std::optional<std::thread::id> closer_;
  bool is_closed_for_good_ = false;
};

// It is never destroyed, as threads may wait at it until the process ends.
Gate*& TheGate() {
  static auto* gate = new Gate;
  return gate;
}

// oneTBB's threads do not survive a fork, and it cannot start new ones.
constinit std::atomic<bool> has_used_threads = false;
constinit std::atomic<bool> has_lost_threads = false;

// Returns whether the work came to its end.
bool Try(int threads, const std::stop_source& stop, const std::function<void()>& work) {
  // It is left only with the GIL in hand: Python ends a thread that asks for that too late.
  struct Stay {
    std::optional<Gate::Ticket> ticket;
    ~Stay() {
      if (ticket) TheGate()->Leave(*ticket);
    }
  } stay;
  const py::gil_scoped_release released;
  stay.ticket = TheGate()->Enter(stop);
  if (has_lost_threads) threads = 1;
  if (threads > 1) has_used_threads = true;
  try {
    const WorkScope scope({stop.get_token()});
    RunWithThreads(threads, work);
    return true;
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kStopped) throw;
    return false;
  }
}

}  // namespace

void RunWithoutGil(int threads, const std::function<void()>& work) {
  for (bool is_done = false; !is_done;) {
    const std::stop_source stop;
    // First, since a handler may render too, or set another.
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    std::optional<CtrlCWatch> watch;
    if (gettid() == getpid()) watch.emplace(stop);
    is_done = Try(threads, stop, work);
  }
}

void BeforeFork() {
  const py::gil_scoped_release released;
  TheGate()->Close(/*for_good=*/false);
}

void AfterForkInParent() { TheGate()->Open(); }

void AfterForkInChild() {
  // The old one may count waiting threads, which are gone.
  TheGate() = new Gate;
  has_lost_threads = has_used_threads.load();
  CtrlCWatch::AfterFork();
}

void BeforeExit() {
  const py::gil_scoped_release released;
  TheGate()->Close(/*for_good=*/true);
}

}  // namespace rasterd
