#pragma once
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <stop_token>

#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "tests/support/errors.h"

namespace rasterd {

// Runs work on one thread, and watches it.
class WatchedWork : public MemoryAccount {
 public:
  template <class Work>
  void Run(const Work& work) {
    RunWithThreads(1, [&] {
      const WorkScope scope({stop_.get_token(), this});
      work();
    });
  }

  void Charge(uint64_t bytes, uint64_t overdraft) override {
    const int64_t needed = held + static_cast<int64_t>(bytes);
    if (needed > budget && static_cast<uint64_t>(needed - budget) > overdraft) {
      throw MemoryShortage(needed, budget, "the test's budget");
    }
    held = needed;
    peak = std::max(peak, held);
  }
  void Credit(uint64_t bytes) noexcept override { held -= static_cast<int64_t>(bytes); }
  void Check() const override {
    if (++checks == stop_after_checks) stop_.request_stop();
  }
  [[nodiscard]] uint64_t Room() const override { return budget - held; }

  int64_t budget = INT64_MAX;
  int64_t stop_after_checks = 0;
  int64_t held = 0;
  int64_t peak = 0;
  mutable int64_t checks = 0;

 private:
  mutable std::stop_source stop_;
};

// What a first run may leave behind, such as tables that are made once.
inline constexpr int64_t kLastingBytes = 16 << 10;

// The work must look for a stop at least so often, and heed one wherever it comes, with no leak.
template <class Work>
void ExpectStops(int64_t least_checks, const Work& work) {
  WatchedWork whole;
  whole.Run(work);
  ASSERT_GE(whole.checks, least_checks);
  for (const int64_t eighths : {1, 3, 5, 7}) {
    WatchedWork part;
    part.stop_after_checks = std::max<int64_t>(1, whole.checks * eighths / 8);
    part.Run([&] { EXPECT_EQ(ErrorOf(work).kind, ErrorKind::kStopped) << eighths; });
    EXPECT_LT(part.held, kLastingBytes) << eighths;
  }
}

// The work must be charged at least so much, and report any smaller budget as a shortage.
template <class Work>
void ExpectCharged(int64_t least_bytes, const Work& work) {
  constexpr int64_t kOverdraft = 3 << 20;
  WatchedWork whole;
  whole.Run(work);
  ASSERT_GE(whole.peak, std::max(least_bytes, kOverdraft));
  for (const int64_t eighths : {1, 3, 5, 7, 8}) {
    WatchedWork part;
    part.budget = (whole.peak - kOverdraft) * eighths / 8;
    part.Run([&] { EXPECT_THROW(work(), MemoryShortage) << eighths; });
    EXPECT_LT(part.held, kLastingBytes) << eighths;
  }
}

}  // namespace rasterd
