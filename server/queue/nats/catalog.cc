#include "server/queue/nats/catalog.h"

#include <random>
#include <thread>

namespace rasterd {
namespace {

constexpr int kMostTries = 1000;
constexpr unsigned kLongestPauseMicroseconds = 2000;
// More than a record or a message takes, with NATS's own bytes and a usual error's text.
constexpr uint64_t kRecordBytes = 1024;

}  // namespace

bool Catalog::Follow(Stream stream, JetStream::End& read) {
  const JetStream::End end = streams_.EndOf(stream);
  if (read.sequence != 0 && (end.epoch != read.epoch || end.sequence < read.sequence)) return false;
  read.epoch = end.epoch;
  read.room = end.room;
  streams_.Read(stream, read.sequence, end.sequence, [&](const StreamRecord& record) {
    stream == Stream::kCatalog ? index_.ApplyCatalog(record) : index_.ApplyJobs(record);
  });
  return true;
}

void Catalog::CatchUp() {
  const Clock::time_point start = Clock::now();
  // The catalog comes first, so that the names of each group in it are among what follows.
  while (!Follow(Stream::kCatalog, catalog_) || !Follow(Stream::kJobs, jobs_)) {
    index_ = {};
    catalog_ = jobs_ = {};
  }
  current_at_ = start;
}

void Catalog::RequireRoom(uint64_t new_jobs, uint64_t name_bytes) const {
  uint64_t open = new_jobs;
  for (const Lane lane : {Lane::kSingle, Lane::kBatch}) {
    open += index_.Totals().Count(lane, JobStatus::kQueued) +
            index_.Totals().Count(lane, JobStatus::kRunning);
  }
  if (catalog_.room >= 2 * kRecordBytes &&
      (new_jobs == 0 || jobs_.room >= open * kRecordBytes + name_bytes)) {
    return;
  }
  throw Error(ErrorKind::kSystem, "store_full",
              "The streams in NATS would pass their max_bytes. Delete assets or jobs, send a "
              "smaller batch, or raise that limit.");
}

bool Catalog::Change(const std::function<std::optional<StreamRecord>(const GroupIndex&)>& decide) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    {
      const std::lock_guard lock(mutex_);
      CatchUp();
      std::optional<StreamRecord> record = decide(index_);
      if (!record) return false;
      record->sequence = catalog_.sequence;
      if (streams_.Append(Stream::kCatalog, *record)) return true;
    }
    // Or the same process might lose each time.
    std::this_thread::sleep_for(
        std::chrono::microseconds(std::random_device()() % kLongestPauseMicroseconds));
  }
  throw Outage("NATS is too busy with other front ends' changes. Send the request again.");
}

}  // namespace rasterd
