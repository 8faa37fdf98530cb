#pragma once
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string_view>

#include "core/base/work_limits.h"

namespace rasterd {

// The memory that several pieces of work may take together.
class MemoryBudget {
 public:
  // `name` is a constant that messages use, such as "the service's --memory-limit".
  MemoryBudget(uint64_t total, std::string_view name) : total_(total), name_(name) {}

  [[nodiscard]] uint64_t Total() const { return total_; }
  [[nodiscard]] uint64_t Reserved() const;
  // Whether some work waits for memory.
  [[nodiscard]] bool IsAwaited() const { return waiting_ != 0; }
  // What is thrown at work that needs this much.
  [[nodiscard]] MemoryShortage Shortage(uint64_t needed) const { return {needed, total_, name_}; }

 private:
  friend class Reservation;

  uint64_t total_;
  std::string_view name_;
  mutable std::mutex mutex_;
  std::condition_variable_any freed_;
  uint64_t reserved_ = 0;
  uint64_t reserved_by_jobs_ = 0;
  std::atomic<int> waiting_ = 0;
};

// One piece of work's share of a budget: what it uses, or has set aside if that is more.
class Reservation final : public MemoryAccount {
 public:
  enum class Use {
    kRequest,  // waits a few seconds for other requests, and never for a job
    kJob,      // waits for ever. Unless it is alone, it leaves a quarter of the budget to requests
    kTask,     // waits for ever
  };

  Reservation(MemoryBudget& budget, Use use) : budget_(budget), use_(use) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() override { KeepOnly(0); }

  // Runs `work` with this account and `stop` as its WorkLimits. Nothing waits while it holds
  // memory, so nothing can deadlock: work that others leave no room is unwound, waits for twice as
  // much as it had, and runs again. Throws MemoryShortage if it cannot fit even on one thread, or
  // gives up waiting.
  void Run(const std::stop_token& stop, const std::function<void()>& work);

  // Admission, within Run: sets `usual` bytes aside for the work's growth, or most of the budget if
  // that is less. Throws MemoryShortage, for good if not even `least` can fit.
  void SetAside(uint64_t least, uint64_t usual);
  // After Run: all that the work has left behind comes to this much.
  void KeepOnly(uint64_t bytes);

  void Charge(uint64_t bytes, uint64_t overdraft) override;
  void Credit(uint64_t bytes) noexcept override;
  void Check() const override;
  [[nodiscard]] uint64_t Room() const override;

 private:
  void RunInTurn(const std::stop_token& stop, const std::function<void()>& work);
  // Returns whether it could set `next_try_` aside.
  bool Await(const std::stop_token& stop);

  // The rest is left to small work, unless this is known to need it.
  [[nodiscard]] uint64_t MostInCompany() const;

  // These need the budget's lock.
  [[nodiscard]] uint64_t Used() const { return std::max<int64_t>(balance_, 0); }
  [[nodiscard]] bool Fits(uint64_t bytes) const;
  void NoteShortage(uint64_t needed, uint64_t wanted);
  void UpdateHeld();

  MemoryBudget& budget_;
  Use use_;
  int64_t balance_ = 0;  // negative if the work has freed what it was given
  uint64_t set_aside_ = 0;
  uint64_t held_ = 0;
  std::atomic<uint64_t> lacked_ = 0;  // the most that it needed and could not have, or 0
  uint64_t used_at_shortage_ = 0;     // at the first one; an overdraft counts from here
  uint64_t next_try_ = 0;             // what to wait for after it
};

}  // namespace rasterd
