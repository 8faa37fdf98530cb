#include "server/queue/job_clock.h"

#include <sys/mman.h>

#include <algorithm>
#include <tuple>

#include "host/files/errors.h"

namespace rasterd {
namespace {

using Clock = std::chrono::steady_clock;

int64_t NowInTicks() { return Clock::now().time_since_epoch().count(); }

}  // namespace

int JobClock::Share() {
  const std::lock_guard lock(mutex_);
  shared_ = Descriptor(memfd_create("job-clock", MFD_CLOEXEC));
  if (!shared_.IsOpen()) throw FileError("make", "a job's clock");
  return shared_.Number();
}

int64_t JobClock::Waited() const {
  int64_t waited = waited_;
  if (shared_.IsOpen()) std::ignore = pread(shared_.Number(), &waited, sizeof waited, 0);
  return waited;
}

void JobClock::ChangePauses(int change) {
  const std::lock_guard lock(mutex_);
  const bool was_paused = pauses_ != 0;
  pauses_ += change;
  if (was_paused == (pauses_ != 0)) return;
  waited_ = Waited() + (was_paused ? NowInTicks() : -NowInTicks());
  if (shared_.IsOpen()) std::ignore = pwrite(shared_.Number(), &waited_, sizeof waited_, 0);
}

Seconds JobClock::Elapsed() const {
  const std::lock_guard lock(mutex_);
  const int64_t waited = Waited();
  const Clock::duration now(NowInTicks());
  const Clock::duration paused(waited < 0 ? waited + now.count() : waited);
  return now - start_.time_since_epoch() - paused;
}

void AssetReads::ChangePauses(const std::string& id, int change) {
  for (Follower* follower : followers_) {
    if (follower->ids_.contains(id)) follower->clock_.ChangePauses(change);
  }
}

AssetReads::Reader::Reader(AssetReads& reads, const std::string& id) : reads_(reads) {
  const std::lock_guard lock(reads_.mutex_);
  place_ = reads_.being_read_.insert(id);
  reads_.ChangePauses(id, 1);
}

AssetReads::Reader::~Reader() {
  const std::lock_guard lock(reads_.mutex_);
  reads_.ChangePauses(*place_, -1);
  reads_.being_read_.erase(place_);
}

AssetReads::Follower::Follower(AssetReads& reads, const std::vector<std::string>& ids,
                               JobClock& clock)
    : reads_(reads), ids_(ids.begin(), ids.end()), clock_(clock) {
  const std::lock_guard lock(reads_.mutex_);
  reads_.followers_.insert(this);
  clock_.ChangePauses(Readers());
}

AssetReads::Follower::~Follower() {
  const std::lock_guard lock(reads_.mutex_);
  clock_.ChangePauses(-Readers());
  reads_.followers_.erase(this);
}

int AssetReads::Follower::Readers() const {
  return static_cast<int>(std::ranges::count_if(
      reads_.being_read_, [this](const std::string& id) { return ids_.contains(id); }));
}

}  // namespace rasterd
