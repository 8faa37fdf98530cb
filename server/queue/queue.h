#pragma once
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "server/render/asset_names.h"

namespace rasterd {

// Since 1970, where it is a moment.
using Milliseconds = std::chrono::milliseconds;

inline Milliseconds Now() {
  return std::chrono::duration_cast<Milliseconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

// A job that is not renewed for this long is taken over.
inline constexpr Milliseconds kLease(10'000);

// Of an asset's id or a path in a batch, with what follows its '#'.
inline constexpr size_t kLongestModelName = 1024;

// The numbers of both are stored.
enum class JobStatus { kQueued, kRunning, kDone, kFailed, kCancelled };
enum class Lane { kSingle, kBatch };

inline constexpr std::array<std::string_view, 5> kStatusNames = {"queued", "running", "done",
                                                                 "failed", "cancelled"};
using StatusCounts = std::array<uint64_t, kStatusNames.size()>;

inline std::string_view NameOf(JobStatus status) {
  return kStatusNames[static_cast<size_t>(status)];
}
inline bool HasEnded(JobStatus status) { return status > JobStatus::kRunning; }
inline bool HaveEnded(const StatusCounts& counts) { return counts[0] + counts[1] == 0; }

struct AssetRecord {
  std::string id;      // "sha256:..."
  std::string folder;  // in the Store
  uint64_t bytes = 0;
};

struct Job {
  std::string id;     // also the folder of its results
  std::string batch;  // empty for a single job
  std::string model;  // the asset or path that goes into the batch's template
  JobStatus status = JobStatus::kQueued;
  Milliseconds created{};
  Milliseconds ended{};
  std::string error;         // a JSON object, if it failed
  int64_t lease = 0;         // rises with each claim
  bool interrupted = false;  // some worker vanished while it held the job
  int deaths = 0;            // of processes that ran nothing else
  int lost_workers = 0;      // of a cluster, that vanished with it and never came back
};

inline const std::string& GroupOf(const Job& job) { return job.batch.empty() ? job.id : job.batch; }

// The id of a batch's job.
inline std::string MemberId(const std::string& batch, size_t index) {
  return batch + "-" + std::to_string(index);
}

// Holds a group's input until all its jobs have ended.
inline std::string InputFolder(const std::string& group) { return group + ".input"; }

// A single job, or a batch.
struct JobGroup {
  std::string id;                   // new
  std::vector<std::string> models;  // a batch has one job for each; a single job has none
  std::vector<std::string> assets;  // the others that it reads
  uint64_t bytes = 0;               // of its input
  std::string idempotency_key;      // may be empty
  std::string fingerprint;          // equal for equal requests
  bool needs_gpu = false;           // in a cluster, only workers with one get its jobs
};

struct Receipt {
  enum class Verdict { kAccepted, kRepeated, kKeyReused, kQueueFull, kAssetMissing };

  Verdict verdict = Verdict::kAccepted;
  std::string id;  // of the group that holds the key, if any does, or of the missing asset
};

struct BatchRecord {
  uint64_t size = 0;  // as submitted
  StatusCounts counts = {};
};

// How a lease ends.
struct Ending {
  JobStatus status = JobStatus::kDone;  // kQueued gives the job back
  std::string error;
  uint64_t bytes = 0;      // of its results
  bool died = false;       // counts one death
  bool postponed = false;  // given back, but not to run again before its lease would have lapsed
  bool lacked_memory = false;  // why it failed
};

Error BadCursor();

struct JobFilter {
  // The position that the cursor names. Throws an Error if it names none.
  [[nodiscard]] int64_t Before() const;

  std::optional<JobStatus> status;
  std::string batch;   // if given, only its jobs
  std::string cursor;  // empty, or from the page before
  size_t limit = 0;
};

struct JobPage {
  std::vector<Job> jobs;  // the newest first
  std::string next;       // empty on the last page
};

struct QueueTotals {
  [[nodiscard]] uint64_t Count(Lane lane, JobStatus status) const {
    return jobs[static_cast<size_t>(lane)][static_cast<size_t>(status)];
  }

  std::array<StatusCounts, 2> jobs = {};  // by Lane
  uint64_t bytes = 0;                     // of all assets, inputs and results
  uint64_t queued_for_gpu = 0;            // of a cluster's queued jobs, in both lanes
};

// The group that has an idempotency key.
struct KeyHolder {
  std::string id;
  std::string fingerprint;
};

// A queue accepts a group that both of these accept, asked in this order.
Receipt JudgePlace(const JobGroup& group, const std::optional<KeyHolder>& holder,
                   const QueueTotals& totals, uint64_t most_queued);
Receipt JudgeAssets(const JobGroup& group,
                    const std::function<bool(const std::string& id)>& is_known);

// The record of assets, jobs and batches, and the order in which jobs run. Any number of threads
// and processes may share one. Each function is atomic, is durable on return unless it says
// otherwise, and throws an Error if it fails. Functions that forget something return the folders
// that the caller should then remove from the Store.
class Queue {
 public:
  using Folders = std::vector<std::string>;
  using Watcher = std::function<void(const std::string& id)>;

  virtual ~Queue() = default;

  // Throws unless the queue can be reached.
  virtual void Check() = 0;
  // When a queue that can be lost under a running process last started with no records; else 0.
  [[nodiscard]] virtual Milliseconds EmptyAt() const { return {}; }
  // What ties a cluster's queue to its store; see Store::IsOnlyFor.
  [[nodiscard]] virtual std::string Mark() { return {}; }

  // Returns false, and changes nothing, if the id is known.
  virtual bool AddAsset(const AssetRecord& asset) = 0;
  [[nodiscard]] virtual std::optional<AssetRecord> FindAsset(const std::string& id) = 0;
  // The first of those whose ids sort after `after`, in that order and without their folders.
  [[nodiscard]] virtual std::vector<AssetRecord> ListAssets(const std::string& after,
                                                            size_t most) = 0;
  // Changes nothing if a group that has not ended needs the asset.
  virtual Folders ForgetAsset(const std::string& id) = 0;

  // Refuses if more than `most_queued` jobs would then wait in its lane. A key is known for as long
  // as its group is.
  virtual Receipt Submit(const JobGroup& group, uint64_t most_queued) = 0;
  [[nodiscard]] virtual std::optional<Job> FindJob(const std::string& id) = 0;
  [[nodiscard]] virtual std::optional<BatchRecord> FindBatch(const std::string& id) = 0;
  [[nodiscard]] virtual JobPage List(const JobFilter& filter) = 0;
  // Of a job, or of all in a batch. Returns whether any had not ended.
  virtual bool Cancel(const std::string& id) = 0;
  // A job that has ended, or a batch all of whose jobs have.
  virtual Folders Forget(const std::string& id) = 0;
  // Forgets some of the groups that ended before this moment; none only if there are none.
  virtual Folders Expire(Milliseconds ended_before) = 0;

  // Leases a job whose lease has lapsed, which is then `interrupted`, or else the one that has
  // waited longest. Does not wait. A power cut may undo a claim or a renewal.
  virtual std::optional<Job> Claim(Lane lane) = 0;
  // Both return false, and change nothing, if the job was cancelled or claimed again since.
  virtual bool Renew(const Job& job) = 0;
  virtual bool Release(const Job& job, const Ending& ending) = 0;

  // A batch's input may be owned until the batch is forgotten.
  [[nodiscard]] virtual bool OwnsFolder(const std::string& folder) = 0;
  // Whether the folder was this queue's, and is needed no more.
  [[nodiscard]] virtual bool HasGivenUp(const std::string& folder) { return !OwnsFolder(folder); }
  [[nodiscard]] virtual QueueTotals Totals() = 0;

  // The watcher hears, on any thread, the id of a job or batch that was queued or has ended. That
  // is only a hint, which may be lost or come for nothing: whoever waits also looks now and then.
  // No other thread may use the queue during this call. An empty watcher ends the watch.
  virtual void Watch(Watcher watcher) = 0;
};

}  // namespace rasterd
