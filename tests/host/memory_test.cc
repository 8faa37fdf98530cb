#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <list>
#include <thread>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "host/memory/memory_budget.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

constexpr uint64_t kMiB = 1 << 20;
using enum Reservation::Use;

// What the work needed when it was refused; 0 if it was not.
uint64_t Lacked(MemoryBudget& budget, Reservation::Use use, const std::function<void()>& work) {
  try {
    Reservation(budget, use).Run({}, work);
    return 0;
  } catch (const MemoryShortage& shortage) {
    return shortage.needed;
  }
}

TEST(MemoryBudget, CountsBuffersAndSmallObjectsOnEveryThread) {
  MemoryBudget budget(32 * kMiB, "the limit");
  EXPECT_EQ(Lacked(budget, kTask, [] { Bytes(24 * kMiB).clear(); }), 0);
  EXPECT_GT(Lacked(budget, kTask, [] { Bytes(40 * kMiB).clear(); }), 40 * kMiB);
  const uint64_t lacked = Lacked(budget, kTask, [] {
    std::vector<std::list<int>> lists(4);
    RunWithThreads(4, [&] { ParallelFor(4, [&](size_t i) { lists[i].resize(1 << 20); }); });
  });
  EXPECT_GT(lacked, 32 * kMiB);
  EXPECT_LT(lacked, 35 * kMiB);
  EXPECT_EQ(budget.Reserved(), 0);
}

TEST(MemoryBudget, WhatIsFreedCanBeTakenAgain) {
  MemoryBudget budget(32 * kMiB, "the limit");
  const auto churn = [] {
    for (int i = 0; i < 10; ++i) EXPECT_EQ(std::vector<char>(20 * kMiB).size(), 20 * kMiB);
  };
  EXPECT_EQ(Lacked(budget, kTask, churn), 0);
}

TEST(MemoryBudget, AShortageThatALibrarySwallowsStillEndsTheWork) {
  MemoryBudget budget(32 * kMiB, "the limit");
  const auto swallow = [] { EXPECT_THROW(Bytes(40 * kMiB).clear(), std::bad_alloc); };
  EXPECT_NE(Lacked(budget, kTask, [&] { swallow(), ThrowIfStopped(); }), 0);
  EXPECT_NE(Lacked(budget, kTask, [&] { swallow(), throw std::runtime_error("damaged"); }), 0);
}

TEST(MemoryBudget, WorkThatCannotGrowSideBySideTakesTurns) {
  MemoryBudget budget(100 * kMiB, "the limit");
  std::latch both_hold(2);
  std::atomic<int> tries = 0;
  const auto run = [&] {
    const auto work = [&] {
      const ForeignMemory first(45 * kMiB);
      if (++tries <= 2) both_hold.arrive_and_wait();
      const ForeignMemory second(45 * kMiB);
      EXPECT_LE(budget.Reserved(), budget.Total());
    };
    EXPECT_EQ(Lacked(budget, kRequest, work), 0);
  };
  const std::jthread other(run);
  run();
}

TEST(MemoryBudget, JobsLeaveRoomForRequestsUnlessAlone) {
  MemoryBudget budget(100 * kMiB, "the limit");
  Reservation job(budget, kJob);
  job.Charge(100 * kMiB, 0);
  job.Credit(30 * kMiB);
  EXPECT_THROW(Reservation(budget, kJob).Charge(10 * kMiB, 0), MemoryShortage);
  EXPECT_EQ(Lacked(budget, kRequest, [] { ForeignMemory(29 * kMiB); }), 0);
  // A request does not wait for a job, and another job does.
  EXPECT_NE(Lacked(budget, kRequest, [] { ForeignMemory(40 * kMiB); }), 0);
  const std::jthread waiting(
      [&] { EXPECT_EQ(Lacked(budget, kJob, [] { ForeignMemory(30 * kMiB); }), 0); });
  while (!budget.IsAwaited()) std::this_thread::yield();
  job.KeepOnly(10 * kMiB);
}

TEST(MemoryBudget, AJobThatRunsAgainNeedNotWaitForEveryRequest) {
  MemoryBudget budget(100 * kMiB, "the limit");
  Reservation request(budget, kRequest);
  request.Charge(60 * kMiB, 0);
  const std::jthread waiting([&] {
    const auto work = [&] {
      const ForeignMemory memory(45 * kMiB);
      EXPECT_LE(budget.Reserved(), 75 * kMiB);
    };
    EXPECT_EQ(Lacked(budget, kJob, work), 0);
  });
  while (!budget.IsAwaited()) std::this_thread::yield();
  request.KeepOnly(10 * kMiB);
}

TEST(MemoryBudget, AWaitEndsAtAStop) {
  MemoryBudget budget(100 * kMiB, "the limit");
  Reservation holder(budget, kJob);
  holder.Charge(100 * kMiB, 0);
  const std::jthread waiting([&](const std::stop_token& stop) {
    Reservation job(budget, kJob);
    EXPECT_EQ(ErrorOf([&] { job.Run(stop, [] { ForeignMemory(30 * kMiB); }); }).code, "stopped");
  });
  while (!budget.IsAwaited()) std::this_thread::yield();
}

}  // namespace
}  // namespace rasterd
