#pragma once
#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/base/descriptor.h"
#include "server/system/seconds.h"

namespace rasterd {

// The time of one run of a job, without its waits for the queue and the store: their outage is not
// the job's fault. Thread-safe.
class JobClock {
 public:
  // Stops the clock while it lives. Pauses may overlap.
  class Pause {
   public:
    explicit Pause(JobClock& clock) : clock_(clock) { clock_.ChangePauses(1); }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() { clock_.ChangePauses(-1); }

   private:
    JobClock& clock_;
  };

  // A child's clock is given the descriptor that its parent's Share returned, and then stops both.
  explicit JobClock(Descriptor shared = Descriptor()) : shared_(std::move(shared)) {}
  // For a clock that has not been paused. Throws Error.
  [[nodiscard]] int Share();

  void ChangePauses(int change);
  [[nodiscard]] Seconds Elapsed() const;

 private:
  [[nodiscard]] int64_t Waited() const;

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  int pauses_ = 0;
  // Ticks in pauses. During one, it is less the moment at which that began, and so is negative.
  int64_t waited_ = 0;
  Descriptor shared_;  // if it is open, a file that stands for `waited_`
};

// A job also waits for an asset that other work is fetching into the cache. So whoever reads an
// asset stops the clocks of all the jobs that name it. Thread-safe.
class AssetReads {
 public:
  class Reader {
   public:
    Reader(AssetReads& reads, const std::string& id);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

   private:
    AssetReads& reads_;
    std::multiset<std::string>::iterator place_;
  };

  class Follower {
   public:
    Follower(AssetReads& reads, const std::vector<std::string>& ids, JobClock& clock);
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower();

   private:
    [[nodiscard]] int Readers() const;

    AssetReads& reads_;
    std::set<std::string> ids_;
    JobClock& clock_;

    friend AssetReads;
  };

 private:
  // This needs the lock.
  void ChangePauses(const std::string& id, int change);

  std::mutex mutex_;
  std::multiset<std::string> being_read_;
  std::set<Follower*> followers_;
};

}  // namespace rasterd
