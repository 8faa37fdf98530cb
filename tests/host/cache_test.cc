#include "host/cache/cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

#include "core/base/buffer.h"
#include "host/memory/memory_budget.h"

namespace rasterd {
namespace {

constexpr uint64_t kMiB = 1 << 20;
using enum Cache::Kind;

// Has room for four values of 1 MiB.
class SmallCache : public testing::Test {
 protected:
  std::shared_ptr<const Bytes> Get(Cache::Kind kind, const std::string& key, size_t size = kMiB) {
    return cache.Get<Bytes>(kind, key, [&] { return ++made, Bytes(size); });
  }

  bool Hits(Cache::Kind kind, const std::string& key, size_t size = kMiB) {
    const int before = made;
    Get(kind, key, size);
    return made == before;
  }

  Cache cache{4 * kMiB + kMiB / 2};
  std::atomic<int> made = 0;
};

TEST_F(SmallCache, DropsWhatWasUsedLongestAgo) {
  for (const char* key : {"a", "b", "c", "d", "a", "e"}) Get(kModel, key);
  Get(kModel, "huge", 5 * kMiB);
  for (const char* key : {"a", "c", "d", "e"}) EXPECT_TRUE(Hits(kModel, key)) << key;
  EXPECT_FALSE(Hits(kModel, "huge", 5 * kMiB));
  EXPECT_FALSE(Hits(kModel, "b"));
  EXPECT_NEAR(cache.UsedBytes(), 4 * kMiB, 20'000);
}

TEST_F(SmallCache, DropsNothingThatIsInUse) {
  const auto held = Get(kModel, "held");
  for (int i = 0; i < 10; ++i) Get(kModel, std::to_string(i));
  EXPECT_TRUE(Hits(kModel, "held"));
}

TEST_F(SmallCache, ResultsPushOutModelsOnlyOnceTheyAreAskedForAgain) {
  for (int i = 0; i < 20; ++i) Get(kResult, std::to_string(i));
  EXPECT_LT(cache.UsedBytes(), 3 * kMiB);
  EXPECT_TRUE(Hits(kResult, "19"));
  for (const char* key : {"a", "b", "c", "d"}) Get(kModel, key);
  for (int i = 20; i < 40; ++i) Get(kResult, std::to_string(i));
  for (const char* key : {"a", "b", "c", "d"}) EXPECT_TRUE(Hits(kModel, key)) << key;
  EXPECT_FALSE(Hits(kResult, "30"));
  EXPECT_TRUE(Hits(kResult, "30"));
}

TEST_F(SmallCache, AValueThatNoLongerHoldsIsMadeAgain) {
  const auto get = [&](int wanted) {
    return *cache.Get<int>(
        kModel, "a", [&] { return ++made, wanted; }, [&](int kept) { return kept == wanted; });
  };
  EXPECT_EQ(get(1) + get(1) + get(2) + get(2), 6);
  EXPECT_EQ(made, 2);
}

TEST_F(SmallCache, ItsUserPaysForWhatItCannotKeep) {
  MemoryBudget budget(100 * kMiB, "the limit");
  Reservation(budget, Reservation::Use::kTask).Run({}, [&] {
    const auto kept = Get(kModel, "kept", 4 * kMiB);
    EXPECT_LT(budget.Reserved(), kMiB);
    auto other = Get(kModel, "other", 4 * kMiB);
    EXPECT_NEAR(budget.Reserved(), 4 * kMiB, 200'000);
    other.reset();
    EXPECT_LT(budget.Reserved(), kMiB);
  });
}

TEST_F(SmallCache, CallersThatComeTogetherShareOneMakingUnlessItFails) {
  constexpr int kCallers = 6;
  std::latch together(kCallers);
  std::atomic<int> failures = 0;
  const auto make = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (++made == 1) throw std::runtime_error("stopped");
    return 7;
  };
  std::vector<std::jthread> callers(kCallers);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      together.arrive_and_wait();
      try {
        EXPECT_EQ(*cache.Get<int>(kModel, "a", make), 7);
      } catch (const std::runtime_error&) {
        ++failures;
      }
    });
  }
  callers.clear();
  EXPECT_EQ(made, 2);
  EXPECT_EQ(failures, 1);
}

}  // namespace
}  // namespace rasterd
