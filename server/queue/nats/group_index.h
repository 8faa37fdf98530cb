#pragma once
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "server/queue/nats/jetstream.h"
#include "server/queue/nats/records.h"

namespace rasterd {

// What the streams say of one group.
struct IndexedGroup {
  struct Slot {
    uint64_t sequence = 0;  // of the job's record
    uint64_t bytes = 0;
    JobStatus status = JobStatus::kQueued;  // has not ended, if the batch's cancel came first
    bool is_forgotten = false;
  };

  // These need `entry`.
  [[nodiscard]] StatusCounts Counts() const;
  [[nodiscard]] std::optional<JobStatus> StatusOf(size_t index) const;

  std::optional<GroupEntry> entry;  // none before it is accepted, and once it is forgotten
  uint64_t position = 0;            // its sequence in the catalog
  std::vector<Slot> slots;          // up to the last job that has a record
  StatusCounts recorded = {};       // of the jobs that have one, and are not forgotten
  uint64_t records = 0;
  uint64_t result_bytes = 0;
  std::vector<uint64_t> other_sequences;  // in the jobs stream
  std::vector<size_t> needs;              // hashes of assets' ids
  bool is_cancelled = false;
  Milliseconds last_end{};
  Milliseconds stray_after{};  // without an entry, its records are of no use from then on
};

// A front end's cache of the two record streams, for the questions that no single record answers:
// counts, lists, keys and which assets are needed. Each stream's records must come in order.
class GroupIndex {
 public:
  void ApplyCatalog(const StreamRecord& record);
  void ApplyJobs(const StreamRecord& record);

  [[nodiscard]] const QueueTotals& Totals() const { return totals_; }
  [[nodiscard]] bool HasAsset(const std::string& key) const { return asset_ids_.contains(key); }
  [[nodiscard]] std::vector<AssetRecord> ListAssets(const std::string& after, size_t most) const;
  [[nodiscard]] bool NeedsAsset(const std::string& id) const;
  // Rises with each removal from the catalog.
  [[nodiscard]] uint64_t LastRemoval() const { return last_removal_; }

  // Null unless it has an entry.
  [[nodiscard]] const IndexedGroup* Find(const std::string& id) const;
  [[nodiscard]] std::optional<KeyHolder> HolderOf(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> EndedBefore(Milliseconds moment) const;
  // The jobs have only their ids.
  [[nodiscard]] JobPage List(const JobFilter& filter) const;
  // The open groups, made before this moment, whose last job has no record.
  [[nodiscard]] std::vector<std::pair<std::string, GroupEntry>> Unsent(Milliseconds before) const;

  // The lane's queued and running jobs, with the sequences of their records.
  using JobVersions = std::set<std::pair<std::string, uint64_t>>;
  [[nodiscard]] JobVersions OpenJobs(const std::string& lane) const;

  // Each of these gives a thing once.
  std::vector<std::string> TakeEndedBatches() { return std::exchange(ended_batches_, {}); }
  std::vector<uint64_t> TakeTombstones(Milliseconds before, size_t most);
  // The sequences of the records, in the jobs stream, that belong to no group.
  std::vector<uint64_t> TakeStrays(size_t most);

 private:
  template <class Edit>
  void Change(const std::string& id, const Edit& edit);
  // Adds the group to the sums and lookups, or takes it out.
  void Enter(const std::string& id, const IndexedGroup& group, bool add);

  std::unordered_map<std::string, std::string> asset_ids_;  // by key
  std::map<std::string, uint64_t> asset_bytes_;             // by id
  std::unordered_map<std::string, IndexedGroup> groups_;
  std::map<uint64_t, std::string, std::greater<>> newest_first_;
  std::unordered_map<std::string, std::string> by_key_;
  std::set<std::string> open_;
  std::set<std::pair<Milliseconds, std::string>> ended_;
  std::set<std::string> without_entry_;
  std::deque<std::pair<Milliseconds, uint64_t>> tombstones_;
  std::vector<std::string> ended_batches_;
  std::deque<uint64_t> strays_;
  uint64_t last_removal_ = 0;
  QueueTotals totals_;
};

}  // namespace rasterd
