#pragma once
#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/queue/nats/jetstream.h"
#include "server/queue/nats/records.h"
#include "server/store/digest.h"

namespace rasterd {

// Tells which bucket a cluster's streams belong to. A process with another would find no input,
// and fail every job that it took. One with other streams would take every result for an orphan.
// Thread-safe. Functions throw Error.
class Pairing {
 public:
  explicit Pairing(const ClusterOptions& options) : streams_(options, {}) {}

  [[nodiscard]] std::optional<BucketEntry> Find() {
    const std::optional<StreamRecord> record = streams_.Get(Stream::kCatalog, kBucketKey);
    return record ? std::optional(DecodeBucket(record->data)) : std::nullopt;
  }

  // The mark that these streams will put into their bucket. Processes that start together get the
  // same, so none takes another's for a stranger's.
  [[nodiscard]] std::string ChooseMark() {
    for (;;) {
      if (auto record = streams_.Get(Stream::kCatalog, kMarkKey)) return std::move(record->data);
      streams_.Replace(Stream::kCatalog, {kMarkKey, RandomId()});
    }
  }

  // The first offer stands. Its mark must be in the bucket already.
  void Offer(const BucketEntry& bucket) {
    streams_.Replace(Stream::kCatalog, {kBucketKey, Encode(bucket)});
  }

  // Keeps the mark that this process works with, for the case that the streams are lost.
  void Remember(const std::string& mark) {
    const std::lock_guard lock(mutex_);
    remembered_ = mark;
  }

  [[nodiscard]] bool Remembers(const std::vector<std::string>& marks) const {
    const std::lock_guard lock(mutex_);
    return std::ranges::count(marks, remembered_) != 0;
  }

 private:
  JetStream streams_;
  mutable std::mutex mutex_;
  std::string remembered_;
};

}  // namespace rasterd
