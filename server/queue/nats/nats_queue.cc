#include "server/queue/nats/nats_queue.h"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "server/queue/nats/catalog.h"
#include "server/queue/nats/job_table.h"
#include "server/queue/nats/lane_keeper.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

constexpr Milliseconds kTick(1000);
// How soon after a hint the index looks whether a batch has ended.
constexpr Milliseconds kHintDelay(100);
// An index that was away for so long has lost its connection, and so starts afresh.
constexpr std::chrono::hours kTombstoneLife(1);
constexpr size_t kMostExpired = 100;
constexpr size_t kMostDeleted = 1024;  // in one round of upkeep, which holds up the index

std::vector<std::string> AllLanes() {
  return {LaneKey(Lane::kSingle, false), LaneKey(Lane::kSingle, true), LaneKey(Lane::kBatch, false),
          LaneKey(Lane::kBatch, true)};
}

std::vector<StreamRecord> PartsOf(const JobGroup& group) {
  std::vector<std::string> names = group.models;
  names.insert(names.end(), group.assets.begin(), group.assets.end());
  std::vector<StreamRecord> parts;
  for (size_t at = 0; at < names.size(); at += kNamesPerPart) {
    const size_t count = std::min(kNamesPerPart, names.size() - at);
    parts.push_back({NamesKey(group.id, parts.size()), Encode({&names[at], count})});
  }
  return parts;
}

class NatsQueue : public Queue {
 public:
  explicit NatsQueue(const ClusterOptions& options)
      : is_worker_(options.is_worker), has_gpu_(options.has_gpu), streams_(options, AllLanes()) {}

  void Check() override {
    // A front end is ready once it has its index.
    if (is_worker_) {
      std::ignore = streams_.EndOf(Stream::kWork);
      failed_claim_.ThrowIfAny();
    } else {
      std::ignore = Totals();
    }
  }

  [[nodiscard]] Milliseconds EmptyAt() const override { return streams_.Created(); }

  std::string Mark() override {
    const std::optional<StreamRecord> record = streams_.Get(Stream::kCatalog, kBucketKey);
    return record ? DecodeBucket(record->data).mark : "";
  }

  bool AddAsset(const AssetRecord& asset) override {
    const std::string key = AssetKey(asset.id);
    return catalog_.Change([&](const GroupIndex& index) -> std::optional<StreamRecord> {
      if (index.HasAsset(key)) return std::nullopt;
      catalog_.RequireRoom(0, 0);
      return StreamRecord{key, Encode(asset)};
    });
  }

  std::optional<AssetRecord> FindAsset(const std::string& id) override {
    const std::optional<StreamRecord> record = streams_.Get(Stream::kCatalog, AssetKey(id));
    return record ? DecodeAsset(record->data) : std::nullopt;
  }

  std::vector<AssetRecord> ListAssets(const std::string& after, size_t most) override {
    return catalog_.Ask([&](const GroupIndex& index) { return index.ListAssets(after, most); });
  }

  Folders ForgetAsset(const std::string& id) override {
    Folders folders;
    catalog_.Change([&](const GroupIndex& index) -> std::optional<StreamRecord> {
      folders.clear();
      const std::optional<AssetRecord> asset = FindAsset(id);
      if (!asset || index.NeedsAsset(id)) return std::nullopt;
      folders = {asset->folder};
      return StreamRecord{AssetKey(id), Encode(Tombstone{Now()})};
    });
    return folders;
  }

  Receipt Submit(const JobGroup& group, uint64_t most_queued) override {
    const GroupEntry entry = {group.models.size(),
                              group.idempotency_key.empty() ? "" : TokenOf(group.idempotency_key),
                              group.fingerprint,
                              group.bytes,
                              Now(),
                              group.needs_gpu};
    Receipt receipt;
    // A large batch's second try must be quick, or others would always be first.
    std::optional<uint64_t> assets_seen_at;
    const bool is_accepted =
        catalog_.Change([&](const GroupIndex& index) -> std::optional<StreamRecord> {
          receipt = JudgePlace(group, index.HolderOf(entry.key), index.Totals(), most_queued);
          if (receipt.verdict == Receipt::Verdict::kAccepted &&
              assets_seen_at != index.LastRemoval()) {
            receipt = JudgeAssets(
                group, [&](const std::string& id) { return index.HasAsset(AssetKey(id)); });
          }
          if (receipt.verdict != Receipt::Verdict::kAccepted) return std::nullopt;
          if (!assets_seen_at) {
            const std::vector<StreamRecord> parts = PartsOf(group);
            uint64_t name_bytes = 0;
            for (const StreamRecord& part : parts) name_bytes += part.data.size();
            catalog_.RequireRoom(entry.Jobs(), name_bytes);
            streams_.PutAll(Stream::kJobs, parts);
          }
          assets_seen_at = index.LastRemoval();
          return StreamRecord{GroupKey(group.id), Encode(entry)};
        });
    if (is_accepted) jobs_.Send(group.id, entry);
    return receipt;
  }

  std::optional<Job> FindJob(const std::string& id) override { return jobs_.Find(id); }

  std::optional<BatchRecord> FindBatch(const std::string& id) override {
    return catalog_.Ask([&](const GroupIndex& index) -> std::optional<BatchRecord> {
      const IndexedGroup* group = index.Find(id);
      if (group == nullptr || !group->entry || group->entry->batch_size == 0) return std::nullopt;
      return BatchRecord{group->entry->batch_size, group->Counts()};
    });
  }

  JobPage List(const JobFilter& filter) override {
    JobPage page = catalog_.Ask([&](const GroupIndex& index) { return index.List(filter); });
    for (Job& job : page.jobs) job = jobs_.Find(job.id).value_or(Job());
    std::erase_if(page.jobs, [&](const Job& job) {
      return job.id.empty() || job.status != filter.status.value_or(job.status);
    });
    return page;
  }

  bool Cancel(const std::string& id) override {
    const std::optional<BatchRecord> batch = FindBatch(id);
    if (!batch) return jobs_.Cancel(id);
    if (HaveEnded(batch->counts) ||
        !streams_.Replace(Stream::kJobs, {CancelKey(id), Encode(Now())})) {
      return false;
    }
    streams_.Hint(JobTable::kWorkTopic, id);
    return true;
  }

  Folders Forget(const std::string& id) override {
    if (jobs_.Forget(id)) return {id};
    return ForgetGroup([&](const GroupIndex& /*index*/) { return id; });
  }

  Folders Expire(Milliseconds ended_before) override {
    Folders folders;
    for (size_t i = 0; i < kMostExpired; ++i) {
      const Folders more = ForgetGroup(
          [&](const GroupIndex& index) { return index.EndedBefore(ended_before).value_or(""); });
      if (more.empty()) break;
      folders.insert(folders.end(), more.begin(), more.end());
    }
    return folders;
  }

  std::optional<Job> Claim(Lane lane) override {
    std::exception_ptr fault;
    // Other workers can do those that need no GPU.
    for (const bool needs_gpu : {true, false}) {
      if (needs_gpu && !has_gpu_) continue;
      try {
        if (std::optional<Job> job = jobs_.Claim(LaneKey(lane, needs_gpu))) return job;
      } catch (const Error& error) {
        failed_claim_.Keep(error);
        fault = std::current_exception();  // the other consumer may work
      }
    }
    if (fault) std::rethrow_exception(fault);
    return std::nullopt;
  }

  bool Renew(const Job& job) override { return jobs_.Renew(job); }
  bool Release(const Job& job, const Ending& ending) override { return jobs_.Release(job, ending); }

  bool OwnsFolder(const std::string& folder) override {
    const std::string name = folder.substr(0, folder.find('.'));
    if (folder == InputFolder(name)) {
      const std::optional<GroupEntry> group = jobs_.FindGroup(name);
      // A worker cannot tell that a batch has ended, and its input is only a template.
      if (!group || group->batch_size != 0) return group.has_value();
      const std::optional<Job> job = jobs_.Find(name);
      return job && !HasEnded(job->status);
    }
    if (const std::optional<Job> job = jobs_.Find(folder)) return job->status <= JobStatus::kDone;
    return FindAsset("sha256:" + name).value_or(AssetRecord()).folder == folder;
  }

  bool HasGivenUp(const std::string& folder) override {
    if (OwnsFolder(folder)) return false;
    // Streams that have no record of it, not even a tombstone, may be another NATS's.
    const std::string name = folder.substr(0, folder.find_first_of(".-"));
    const std::string key = IsGroupId(name) ? GroupKey(name) : AssetKey("sha256:" + name);
    return streams_.Get(Stream::kCatalog, key).has_value();
  }

  QueueTotals Totals() override {
    return catalog_.Ask([](const GroupIndex& index) { return index.Totals(); });
  }

  void Watch(Watcher watcher) override {
    for (std::jthread& thread : lane_keepers_) thread.request_stop();
    listener_ = {};
    keeper_ = {};
    lane_keepers_.clear();
    watcher_ = std::move(watcher);
    if (!watcher_) return;
    listener_ = std::jthread([this](const std::stop_token& stop) { Listen(stop); });
    if (is_worker_) return;
    keeper_ = std::jthread([this](const std::stop_token& stop) { Keep(stop); });
    // Each has a thread, since one consumer may be silent while the others work.
    for (const std::string& lane : AllLanes()) {
      lane_keepers_.emplace_back(
          [this, lane](const std::stop_token& stop) { KeepLane(lane, stop); });
    }
  }

 private:
  // Only if it has ended.
  Folders ForgetGroup(const std::function<std::string(const GroupIndex&)>& choose) {
    Folders folders;
    catalog_.Change([&](const GroupIndex& index) -> std::optional<StreamRecord> {
      folders.clear();
      const std::string id = choose(index);
      const IndexedGroup* group = index.Find(id);
      if (group == nullptr || !group->entry || !HaveEnded(group->Counts())) return std::nullopt;
      for (size_t i = 0; i < group->slots.size(); ++i) {
        if (group->slots[i].status == JobStatus::kQueued) continue;
        folders.push_back(group->entry->JobId(id, i));
      }
      folders.push_back(InputFolder(id));
      return StreamRecord{GroupKey(id), Encode(Tombstone{Now()})};
    });
    return folders;
  }

  void Pause(Milliseconds time, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, time, [] { return false; });
  }

  void Listen(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        streams_.Listen(is_worker_ ? JobTable::kWorkTopic : "*", stop, [&](const std::string& id) {
          watcher_(id);
          if (id.find('-') != id.npos) batch_may_have_ended_ = true;
        });
      } catch (const std::exception&) {
        Pause(kTick, stop);  // whoever needs the server reports it
      }
    }
  }

  void Keep(const std::stop_token& stop) {
    bool was_failing = false;
    for (auto next = std::chrono::steady_clock::now(); !stop.stop_requested();
         Pause(kHintDelay, stop)) {
      const bool is_due = std::chrono::steady_clock::now() >= next;
      if (!batch_may_have_ended_.exchange(false) && !is_due) continue;
      next = std::chrono::steady_clock::now() + kTick;
      try {
        KeepUp();
        if (std::exchange(was_failing, false)) Log(LogLevel::kInfo, "NATS is back");
      } catch (const std::exception&) {
        if (!std::exchange(was_failing, true)) LogCurrentError("Cannot follow the queue for now");
      }
    }
  }

  void KeepUp() {
    std::vector<std::pair<std::string, GroupEntry>> unsent;
    catalog_.Ask([&](GroupIndex& index) {
      for (const std::string& id : index.TakeEndedBatches()) watcher_(id);
      unsent = index.Unsent(Now() - kLease);
      streams_.Delete(Stream::kCatalog, index.TakeTombstones(Now() - kTombstoneLife, kMostDeleted));
      streams_.Delete(Stream::kJobs, index.TakeStrays(kMostDeleted));
    });
    // Their front end died, or lost NATS, just after they were accepted.
    for (const auto& [id, group] : unsent) jobs_.Send(id, group);
  }

  void KeepLane(const std::string& lane, const std::stop_token& stop) {
    LaneKeeper keeper(lane, streams_, jobs_, catalog_);
    while (!stop.stop_requested()) {
      try {
        keeper.Look();
      } catch (const std::exception&) {
        // Keep reports an outage.
      }
      Pause(LaneKeeper::kInterval, stop);
    }
  }

  const bool is_worker_;
  const bool has_gpu_;
  JetStream streams_;
  JobTable jobs_{streams_};
  Catalog catalog_{streams_};

  // Until the next claim has had time to fail too. A worker that gets no jobs is not ready.
  RecentOutage failed_claim_{3 * kTick};
  Watcher watcher_;
  std::atomic<bool> batch_may_have_ended_ = false;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::jthread listener_;  // last, so that they end before the rest goes
  std::jthread keeper_;
  std::vector<std::jthread> lane_keepers_;
};

}  // namespace

std::unique_ptr<Queue> OpenNatsQueue(const ClusterOptions& options) {
  return std::make_unique<NatsQueue>(options);
}

}  // namespace rasterd
