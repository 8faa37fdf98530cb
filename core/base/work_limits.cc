#include "core/base/work_limits.h"

#include <exception>
#include <utility>

#include "core/base/error.h"

namespace rasterd {
namespace {

constexpr int64_t kStep = int64_t{64} << 10;
// A destructor may allocate a little, and must not throw. So work that runs out of memory may go on
// for this much, and is normally ended by its next ThrowIfStopped.
constexpr uint64_t kOverdraft = uint64_t{2} << 20;

struct ThreadState {
  const WorkLimits* limits = nullptr;
  MemoryAccount* account = nullptr;  // that of `limits`
  int64_t unsettled = 0;
};
constinit thread_local ThreadState state;

void Settle(uint64_t overdraft) {
  if (state.unsettled > 0) state.account->Charge(state.unsettled, overdraft);
  if (state.unsettled < 0) state.account->Credit(-state.unsettled);
  state.unsettled = 0;
}

void Enter(const WorkLimits* limits) {
  Settle(UINT64_MAX);
  state = {limits, limits != nullptr ? limits->memory : nullptr};
}

}  // namespace

WorkScope::WorkScope(WorkLimits limits) : limits_(std::move(limits)), outer_(state.limits) {
  Enter(&limits_);
}

WorkScope::~WorkScope() { Enter(outer_); }

const WorkLimits& CurrentLimits() {
  static const WorkLimits kNone;
  return state.limits != nullptr ? *state.limits : kNone;
}

void ThrowIfStopped() {
  if (state.limits == nullptr) return;
  ThrowIfStopped(state.limits->stop);
  if (state.account != nullptr) state.account->Check();
}

ForeignMemory::ForeignMemory(uint64_t bytes) : account_(state.account), bytes_(bytes) {
  if (account_ != nullptr) account_->Charge(bytes_, 0);
}

ForeignMemory::~ForeignMemory() {
  if (account_ != nullptr) account_->Credit(bytes_);
}

bool IsMemoryCounted() noexcept { return state.account != nullptr; }

void CountAllocation(size_t bytes) {
  state.unsettled += static_cast<int64_t>(bytes);
  if (state.unsettled < kStep) return;
  try {
    Settle(std::uncaught_exceptions() > 0 ? UINT64_MAX : kOverdraft);
  } catch (const MemoryShortage&) {
    state.unsettled -= static_cast<int64_t>(bytes);
    throw;
  }
}

void CountRelease(size_t bytes) noexcept {
  state.unsettled -= static_cast<int64_t>(bytes);
  if (state.unsettled <= -kStep) state.account->Credit(-std::exchange(state.unsettled, 0));
}

}  // namespace rasterd
