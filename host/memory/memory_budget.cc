#include "host/memory/memory_budget.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "host/memory/heap_trim.h"

namespace rasterd {
namespace {

// Any work may have this much, so that a job can be sent while others hold the whole budget.
constexpr uint64_t kNegligible = uint64_t{1} << 20;
constexpr std::chrono::seconds kRequestsPatience(10);

}  // namespace

uint64_t MemoryBudget::Reserved() const {
  const std::lock_guard lock(mutex_);
  return reserved_;
}

uint64_t Reservation::MostInCompany() const {
  return budget_.total_ / 8 * (use_ == Use::kJob ? 6 : 7);
}

bool Reservation::Fits(uint64_t bytes) const {
  if (bytes <= std::max(held_, kNegligible)) return true;
  const uint64_t others = budget_.reserved_ - held_;
  const bool yields = use_ == Use::kJob && others > kNegligible;
  return others + bytes <= (yields ? MostInCompany() : budget_.total_);
}

void Reservation::UpdateHeld() {
  const uint64_t bytes = std::max(Used(), set_aside_);
  if (bytes < held_ && budget_.waiting_ != 0) budget_.freed_.notify_all();
  const uint64_t change = bytes - std::exchange(held_, bytes);
  budget_.reserved_ += change;
  if (use_ == Use::kJob) budget_.reserved_by_jobs_ += change;
}

void Reservation::NoteShortage(uint64_t needed, uint64_t wanted) {
  const uint64_t most = MostInCompany();
  next_try_ = std::max(next_try_, needed > most ? budget_.total_ : std::min(wanted, most));
  if (lacked_ == 0) used_at_shortage_ = Used();
  lacked_ = std::max<uint64_t>(lacked_, needed);
}

void Reservation::Charge(uint64_t bytes, uint64_t overdraft) {
  std::unique_lock lock(budget_.mutex_);
  const uint64_t needed = Used() + std::min(bytes, UINT64_MAX / 4);
  if (!Fits(needed)) {
    NoteShortage(needed, 2 * needed);
    if (needed - std::min(needed, used_at_shortage_) > overdraft) throw budget_.Shortage(lacked_);
  }
  balance_ += static_cast<int64_t>(bytes);
  UpdateHeld();
  const uint64_t most = budget_.total_ + budget_.total_ / 16;
  const uint64_t spare = most - std::min(most, budget_.reserved_);
  lock.unlock();
  TrimHeapTo(std::max(spare, kNegligible));
}

void Reservation::Credit(uint64_t bytes) noexcept {
  const std::lock_guard lock(budget_.mutex_);
  NoteFreed(bytes);
  balance_ -= static_cast<int64_t>(bytes);
  UpdateHeld();
}

void Reservation::Check() const {
  if (const uint64_t needed = lacked_; needed != 0) throw budget_.Shortage(needed);
}

uint64_t Reservation::Room() const {
  const std::lock_guard lock(budget_.mutex_);
  return budget_.total_ - std::min(Used(), budget_.total_);
}

void Reservation::SetAside(uint64_t least, uint64_t usual) {
  const std::lock_guard lock(budget_.mutex_);
  const uint64_t bytes = std::max(Used() + least, std::min(Used() + usual, MostInCompany()));
  if (!Fits(bytes)) {
    // The next try will have used a little more or less by now.
    NoteShortage(bytes, bytes + kNegligible);
    throw budget_.Shortage(bytes);
  }
  set_aside_ = std::max(set_aside_, bytes);
  UpdateHeld();
}

void Reservation::KeepOnly(uint64_t bytes) {
  const std::lock_guard lock(budget_.mutex_);
  NoteFreed(Used() - std::min(Used(), bytes));
  set_aside_ = 0;
  balance_ = static_cast<int64_t>(bytes);
  UpdateHeld();
}

bool Reservation::Await(const std::stop_token& stop) {
  KeepOnly(0);
  std::unique_lock lock(budget_.mutex_);
  const uint64_t needed = lacked_.exchange(0);
  // A job may run for an hour, so a request settles for what jobs leave.
  const auto wanted = [&] {
    const uint64_t left = budget_.total_ - std::min(budget_.reserved_by_jobs_, budget_.total_);
    if (use_ == Use::kRequest) return std::min(next_try_, left);
    // Other work settles for what is free, if that is well above what it had.
    const uint64_t free = MostInCompany() - std::min(budget_.reserved_, MostInCompany());
    return free >= needed + needed / 4 ? std::min(next_try_, free) : next_try_;
  };
  const auto is_decided = [&] { return wanted() < needed || Fits(wanted()); };
  ++budget_.waiting_;
  if (use_ == Use::kRequest) {
    budget_.freed_.wait_for(lock, stop, kRequestsPatience, is_decided);
  } else {
    budget_.freed_.wait(lock, stop, is_decided);
  }
  --budget_.waiting_;
  ThrowIfStopped(stop);
  if (wanted() < needed || !Fits(wanted())) return false;
  set_aside_ = wanted();
  UpdateHeld();
  return true;
}

void Reservation::RunInTurn(const std::stop_token& stop, const std::function<void()>& work) {
  for (;;) {
    try {
      const WorkScope scope({stop, this});
      ThrowIfStopped();
      work();
      return;
    } catch (const std::exception&) {
      // Whatever a library has made of a shortage, it must not be blamed on the input.
      if (lacked_ == 0) throw;
    }
    const uint64_t needed = lacked_;
    if (needed > budget_.total_ || !Await(stop)) throw budget_.Shortage(needed);
  }
}

void Reservation::Run(const std::stop_token& stop, const std::function<void()>& work) {
  try {
    return RunInTurn(stop, work);
  } catch (const MemoryShortage& shortage) {
    if (shortage.CanEverFit() || WorkerCount() == 1) throw;
  }
  // Steps that run side by side overlap by chance, which must not decide whether work is refused.
  KeepOnly(0);
  lacked_ = next_try_ = 0;
  RunWithThreads(1, [&] { RunInTurn(stop, work); });
}

}  // namespace rasterd
