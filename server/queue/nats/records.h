#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/queue/queue.h"

// The format of a cluster's streams. Values are JSON. A reader ignores members that it does not
// know, so a release may add some without a new format.
//
//   catalog  asset.TOKEN    AssetRecord, or a tombstone
//            order.ID       GroupEntry, or a tombstone
//            bucket         BucketEntry
//            mark           the mark that `bucket` is to name, as plain text
//   jobs     ID.names.N     part N of the group's models, followed by its other assets
//            ID.job.INDEX   JobEntry. A job without one is queued
//            ID.cancel      a moment. Jobs of the batch that had not ended before are cancelled
//   work     LANE           a job's id, as plain text
namespace rasterd {

// However JSON escapes them, so many names of kLongestModelName fit into NATS's 1 MiB.
inline constexpr size_t kNamesPerPart = 128;

// Tells a front end's index of a removal.
struct Tombstone {
  Milliseconds removed{};
};

inline constexpr const char* kBucketKey = "bucket";
inline constexpr const char* kMarkKey = "mark";

struct BucketEntry {
  std::string mark;  // names an object in it, since one bucket can have many addresses
  std::string url;   // for messages
};

struct GroupEntry {
  uint64_t batch_size = 0;  // 0 for a single job
  std::string key;          // the token of its idempotency key, or empty
  std::string fingerprint;
  uint64_t bytes = 0;
  Milliseconds created{};
  bool needs_gpu = false;

  [[nodiscard]] uint64_t Jobs() const { return std::max<uint64_t>(batch_size, 1); }
  [[nodiscard]] Lane InLane() const { return batch_size == 0 ? Lane::kSingle : Lane::kBatch; }
  [[nodiscard]] std::string JobId(const std::string& group, size_t index) const {
    return batch_size == 0 ? group : MemberId(group, index);
  }
};

struct JobEntry {
  JobStatus status = JobStatus::kQueued;
  bool is_forgotten = false;
  Milliseconds ended{};
  std::string error;
  uint64_t bytes = 0;
  int64_t lease = 0;
  bool interrupted = false;
  int deaths = 0;
  int lost_workers = 0;
  uint64_t message = 0;  // the sequence of the work message that its holder got
  std::string receipt;   // and the subject that answers for it
};

// Stands for a client's text in a subject, where dots, spaces and wildcards have a meaning.
std::string TokenOf(std::string_view text);
// Whether the text can be a group's id, and so stand in a subject as it is.
bool IsGroupId(std::string_view text);

std::string AssetKey(std::string_view id);
std::string GroupKey(const std::string& group);
std::string NamesKey(const std::string& group, size_t part);
std::string JobKey(const std::string& group, size_t index);
std::string CancelKey(const std::string& group);
std::string LaneKey(Lane lane, bool needs_gpu);

std::string Encode(const Tombstone& tombstone);
std::string Encode(const BucketEntry& bucket);
std::string Encode(const AssetRecord& asset);
std::string Encode(const GroupEntry& group);
std::string Encode(const JobEntry& job);
std::string Encode(std::span<const std::string> names);
std::string Encode(Milliseconds moment);

std::optional<Tombstone> DecodeTombstone(const std::string& data);
// Both give nothing for a tombstone.
std::optional<AssetRecord> DecodeAsset(const std::string& data);
std::optional<GroupEntry> DecodeGroup(const std::string& data);
BucketEntry DecodeBucket(const std::string& data);
JobEntry DecodeJob(const std::string& data);
std::vector<std::string> DecodeNames(const std::string& data);
Milliseconds DecodeMoment(const std::string& data);

// A time in UTC as both servers write it, to the second.
std::optional<Milliseconds> ParseTimestamp(const std::string& text);

}  // namespace rasterd
