#include "core/base/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <ctime>

#include "core/base/error.h"
#include "core/base/work_limits.h"

namespace rasterd {
namespace {

// Ignored by default, and the system sends it only to a process that has asked for it.
constexpr int kSignal = SIGURG;

struct Exit {
  const std::stop_token& stop;
  sigjmp_buf place;
};

constinit thread_local Exit* volatile open_exit = nullptr;
constinit thread_local volatile unsigned holds = 0;

void LeaveIfStopped(int /*signal*/) {
  Exit* const exit = open_exit;
  if (exit == nullptr || holds != 0 || !exit->stop.stop_requested()) return;
  open_exit = nullptr;
  siglongjmp(exit->place, 1);
}

void InstallHandler() {
  struct sigaction action = {};
  action.sa_handler = LeaveIfStopped;
  action.sa_flags = SA_RESTART;
  sigaction(kSignal, &action, nullptr);
}

// Signals this thread again and again, so a signal that comes during a hold can simply be dropped.
class Ticker {
 public:
  Ticker() {
    [[maybe_unused]] static const bool kInstalled = (InstallHandler(), true);
    // The program that started this one may have left it blocked.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, kSignal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = kSignal;
    event._sigev_un._tid = gettid();
    // Without a timer, the work is still right, and stops after the call.
    ticking_ = timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
    constexpr timespec kPeriod = {0, 20'000'000};
    constexpr itimerspec kTimes = {kPeriod, kPeriod};
    if (ticking_) timer_settime(timer_, 0, &kTimes, nullptr);
  }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() {
    open_exit = nullptr;
    if (ticking_) timer_delete(timer_);
  }

 private:
  timer_t timer_{};
  bool ticking_;
};

}  // namespace

void RunInterruptibly(size_t bytes, const std::function<void()>& call) {
  constexpr size_t kFewBytes = size_t{1} << 20;
  const std::stop_token& stop = CurrentLimits().stop;
  if (bytes < kFewBytes || !stop.stop_possible()) return call();
  Exit exit = {stop};
  const Ticker ticker;
  if (sigsetjmp(exit.place, /*savemask=*/1) != 0) return ThrowIfStopped(exit.stop);
  holds = 0;
  open_exit = &exit;
  call();
  open_exit = nullptr;
}

void HoldInterrupts() noexcept {
  holds = holds + 1;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void ReleaseInterrupts() noexcept {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  holds = holds - 1;
}

}  // namespace rasterd
