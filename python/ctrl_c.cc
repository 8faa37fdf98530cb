#include "python/ctrl_c.h"

#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

namespace rasterd {
namespace {

// Requesting a stop takes locks, which a signal's handler may not. So a thread does it. It is never
// destroyed.
class Relay {
 public:
  Relay() {
    sem_init(&signalled_, 0, 0);
    std::thread([this] {
      for (;;) {
        if (sem_wait(&signalled_) != 0) continue;
        const std::lock_guard lock(mutex_);
        stop_.request_stop();
      }
    }).detach();
  }

  void Aim(const std::stop_source& stop) {
    const std::lock_guard lock(mutex_);
    stop_ = stop;
  }

  void Signal() { sem_post(&signalled_); }

 private:
  sem_t signalled_ = {};
  std::mutex mutex_;
  std::stop_source stop_;
};

constinit std::atomic<Relay*> relay = nullptr;
constinit struct sigaction outer_action = {};

void OnCtrlC(int signal, siginfo_t* info, void* context) {
  const int saved = errno;
  if ((outer_action.sa_flags & SA_SIGINFO) != 0) {
    outer_action.sa_sigaction(signal, info, context);
  } else {
    outer_action.sa_handler(signal);
  }
  if (Relay* const current = relay) current->Signal();
  errno = saved;
}

}  // namespace

CtrlCWatch::CtrlCWatch(const std::stop_source& stop) {
  sigaction(SIGINT, nullptr, &outer_action);
  is_watching_ = outer_action.sa_handler != SIG_DFL && outer_action.sa_handler != SIG_IGN;
  if (!is_watching_) return;
  if (relay == nullptr) relay = new Relay;
  relay.load()->Aim(stop);
  struct sigaction action = outer_action;
  action.sa_sigaction = OnCtrlC;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

CtrlCWatch::~CtrlCWatch() {
  if (is_watching_) sigaction(SIGINT, &outer_action, nullptr);
}

void CtrlCWatch::AfterFork() {
  relay = nullptr;
  // Another thread may have forked while the main one was about to work.
  struct sigaction current = {};
  sigaction(SIGINT, nullptr, &current);
  if (current.sa_sigaction == OnCtrlC) sigaction(SIGINT, &outer_action, nullptr);
}

}  // namespace rasterd
