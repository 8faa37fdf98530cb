#pragma once
#include <optional>
#include <string>

#include "server/queue/nats/jetstream.h"
#include "server/queue/nats/records.h"

namespace rasterd {

// Tells which bucket a cluster's streams belong to. A process with another would find no input,
// and fail every job that it took. Thread-safe. Functions throw Error.
class Pairing {
 public:
  explicit Pairing(const ClusterOptions& options) : streams_(options, {}) {}

  [[nodiscard]] std::optional<BucketEntry> Find() {
    const std::optional<StreamRecord> record = streams_.Get(Stream::kCatalog, kBucketKey);
    return record ? std::optional(DecodeBucket(record->data)) : std::nullopt;
  }

  // The first offer stands. Its mark must be in the bucket already.
  void Offer(const BucketEntry& bucket) {
    streams_.Replace(Stream::kCatalog, {kBucketKey, Encode(bucket)});
  }

 private:
  JetStream streams_;
};

}  // namespace rasterd
