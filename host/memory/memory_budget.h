#pragma once
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <stop_token>

#include "core/base/error.h"
#include "core/base/work_limits.h"

namespace rasterd {

Error ErrorOf(const MemoryShortage& shortage);

// The memory that renders may take together, by their estimates.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t total) : total_(total) {}

  [[nodiscard]] uint64_t Reserved() const;
  // Whether some job waits for memory.
  [[nodiscard]] bool IsAwaited() const { return waiting_ != 0; }

 private:
  friend class Reservation;

  uint64_t total_;
  mutable std::mutex mutex_;
  std::condition_variable_any freed_;
  uint64_t reserved_ = 0;
  std::atomic<int> waiting_ = 0;
};

// One render's share of the budget. Thread-safe.
class Reservation {
 public:
  // Unless it is alone, a job leaves a quarter of the budget to clients who wait.
  enum class Use { kRequest, kJob };

  Reservation(MemoryBudget& budget, Use use) : budget_(budget), use_(use) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { KeepOnly(0); }

  // Never waits: throws MemoryShortage.
  void Grow(uint64_t bytes) { GrowUpTo(bytes, bytes); }
  // For a rough estimate: takes `wanted`, or the whole budget if that is less, but at least
  // `least`. Returns what it took.
  uint64_t GrowUpTo(uint64_t least, uint64_t wanted);
  void Shrink(uint64_t bytes);
  void KeepOnly(uint64_t bytes);

  // Gives everything back, and waits until it can set `bytes` aside for later growth.
  void Await(uint64_t bytes, const std::stop_token& stop);

 private:
  // Both need the budget's lock.
  [[nodiscard]] bool Fits(uint64_t bytes) const;
  void Hold(uint64_t bytes);

  MemoryBudget& budget_;
  Use use_;
  uint64_t used_ = 0;
  uint64_t set_aside_ = 0;
  uint64_t held_ = 0;  // the greater of the two
};

}  // namespace rasterd
