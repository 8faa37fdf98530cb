#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <stop_token>
#include <string_view>

// A piece of work has two limits: a stop token, and an account that its memory is charged to. They
// belong to the thread, and parallel loops hand them on, so that no stage can be left without them.
namespace rasterd {

// Not an Error, since readers turn some of those into warnings, and a busy moment must never change
// a picture.
struct MemoryShortage : std::bad_alloc {
  MemoryShortage(uint64_t needed_bytes, uint64_t budget_bytes, std::string_view budget_name)
      : needed(needed_bytes), budget(budget_bytes), name(budget_name) {}
  [[nodiscard]] bool CanEverFit() const { return needed <= budget; }

  uint64_t needed;  // by the whole work, as far as it came
  uint64_t budget;
  std::string_view name;  // a constant, such as "the service's --memory-limit"
};

// host/memory has the accounts. Every function is thread-safe, and allocates nothing.
class MemoryAccount {
 public:
  virtual ~MemoryAccount() = default;

  // Throws MemoryShortage, and charges nothing, if that would overdraw it by more than `overdraft`.
  virtual void Charge(uint64_t bytes, uint64_t overdraft) = 0;
  virtual void Credit(uint64_t bytes) noexcept = 0;
  // Throws MemoryShortage if it has been overdrawn, or has refused a charge.
  virtual void Check() const = 0;
  // The most that could still be charged, if no other work held any memory.
  [[nodiscard]] virtual uint64_t Room() const = 0;
};

// Hears from any thread that a further share of a view has been drawn, if that takes long.
using ViewProgress = std::function<void(double share)>;

struct WorkLimits {
  std::stop_token stop;
  MemoryAccount* memory = nullptr;
  const ViewProgress* progress = nullptr;
};

// Puts exactly these limits in force on this thread, until it is destroyed.
class WorkScope {
 public:
  explicit WorkScope(WorkLimits limits);
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope();

 private:
  WorkLimits limits_;
  const WorkLimits* outer_;
};

// Both are empty outside any scope. ThrowIfStopped, in error.h, checks them.
const WorkLimits& CurrentLimits();

// Charges the current account, while it lives, for memory that no allocator of ours sees: a C
// library's, a child program's, or a mapped file's. Throws MemoryShortage.
class ForeignMemory {
 public:
  explicit ForeignMemory(uint64_t bytes);
  ForeignMemory(const ForeignMemory&) = delete;
  ForeignMemory& operator=(const ForeignMemory&) = delete;
  ~ForeignMemory();

 private:
  MemoryAccount* account_;
  uint64_t bytes_;
};

// For allocators. An account is charged in steps, with the sum of what a thread has allocated and
// freed, so a block needs no record of its owner. CountAllocation throws MemoryShortage.
[[nodiscard]] bool IsMemoryCounted() noexcept;
void CountAllocation(size_t bytes);
void CountRelease(size_t bytes) noexcept;

}  // namespace rasterd
