#include "host/memory/memory_budget.h"

#include <fmt/core.h>

#include <algorithm>

namespace rasterd {

Error ErrorOf(const MemoryShortage& shortage) {
  const uint64_t needed = shortage.needed, budget = shortage.budget;
  if (shortage.CanEverFit()) {
    return {ErrorKind::kSystem, "memory_busy",
            fmt::format("Other renders hold the {} MiB of the service's --memory-limit. Try again "
                        "soon, or send a job, which waits.",
                        budget >> 20)};
  }
  return {ErrorKind::kTooLarge, "memory_limit",
          fmt::format("This needs about {} MiB, and the service's --memory-limit is {} MiB. Use a "
                      "smaller size or model, or fewer outputs.",
                      (needed >> 20) + 1, budget >> 20)};
}

uint64_t MemoryBudget::Reserved() const {
  const std::lock_guard lock(mutex_);
  return reserved_;
}

bool Reservation::Fits(uint64_t bytes) const {
  const uint64_t others = budget_.reserved_ - held_;
  const bool yields = use_ == Use::kJob && others != 0;
  return bytes <= held_ || others + bytes <= (yields ? budget_.total_ / 4 * 3 : budget_.total_);
}

void Reservation::Hold(uint64_t bytes) {
  bytes = std::max(bytes, set_aside_);
  if (bytes < held_) budget_.freed_.notify_all();
  budget_.reserved_ += bytes - std::exchange(held_, bytes);
}

uint64_t Reservation::GrowUpTo(uint64_t least, uint64_t wanted) {
  const std::lock_guard lock(budget_.mutex_);
  const uint64_t bytes = std::max(least, std::min(wanted, budget_.total_ - used_));
  if (!Fits(used_ + bytes)) throw MemoryShortage(used_ + bytes, budget_.total_, "");
  Hold(used_ += bytes);
  return bytes;
}

void Reservation::Shrink(uint64_t bytes) {
  const std::lock_guard lock(budget_.mutex_);
  Hold(used_ -= bytes);
}

void Reservation::KeepOnly(uint64_t bytes) {
  const std::lock_guard lock(budget_.mutex_);
  set_aside_ = 0;
  Hold(used_ = std::min(used_, bytes));
}

void Reservation::Await(uint64_t bytes, const std::stop_token& stop) {
  KeepOnly(0);
  std::unique_lock lock(budget_.mutex_);
  ++budget_.waiting_;
  budget_.freed_.wait(lock, stop, [&] { return Fits(bytes); });
  --budget_.waiting_;
  ThrowIfStopped(stop);
  Hold(set_aside_ = bytes);
}

}  // namespace rasterd
