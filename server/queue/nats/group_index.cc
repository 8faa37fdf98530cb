#include "server/queue/nats/group_index.h"

#include <algorithm>

#include "server/system/text.h"

namespace rasterd {
namespace {

// A group's names are written before its entry, by a front end that may die in between.
constexpr std::chrono::minutes kLongestSubmission(10);
// A cursor holds a group's position, and below it a job's index.
constexpr int kIndexBits = 20;

constexpr size_t Number(JobStatus status) { return static_cast<size_t>(status); }

size_t NeedOf(const std::string& name) { return std::hash<std::string>()(AssetOf(name)); }

void ApplyJob(IndexedGroup& group, size_t index, const StreamRecord& record) {
  const JobEntry job = DecodeJob(record.data);
  if (index >= group.slots.size()) group.slots.resize(index + 1);
  IndexedGroup::Slot& slot = group.slots[index];
  if (slot.sequence == 0) {
    ++group.records;
  } else if (!slot.is_forgotten) {
    --group.recorded[Number(slot.status)];
  }
  group.result_bytes -= slot.bytes;
  slot = {record.sequence, 0, JobStatus::kRunning, job.is_forgotten};
  if (!group.is_cancelled) {
    slot.status = job.status;
    slot.bytes = job.is_forgotten ? 0 : job.bytes;
    group.last_end = std::max(group.last_end, job.ended);
  }
  group.result_bytes += slot.bytes;
  if (!slot.is_forgotten) ++group.recorded.at(Number(slot.status));
}

}  // namespace

StatusCounts IndexedGroup::Counts() const {
  StatusCounts counts = recorded;
  counts[Number(JobStatus::kQueued)] += entry.value_or(GroupEntry()).Jobs() - records;
  if (is_cancelled) {
    counts[Number(JobStatus::kCancelled)] += std::exchange(counts[Number(JobStatus::kQueued)], 0) +
                                             std::exchange(counts[Number(JobStatus::kRunning)], 0);
  }
  return counts;
}

std::optional<JobStatus> IndexedGroup::StatusOf(size_t index) const {
  const Slot slot = index < slots.size() ? slots[index] : Slot();
  if (slot.is_forgotten) return std::nullopt;
  return is_cancelled && !HasEnded(slot.status) ? JobStatus::kCancelled : slot.status;
}

void GroupIndex::Enter(const std::string& id, const IndexedGroup& group, bool add) {
  const auto list = [add](auto& set, const auto& item) {
    if (add) {
      set.insert(item);
    } else {
      set.erase(item);
    }
  };
  const auto sum = [add](uint64_t& total, uint64_t part) { total += add ? part : -part; };
  if (!group.entry) return list(without_entry_, id);

  const StatusCounts counts = group.Counts();
  for (size_t i = 0; i < counts.size(); ++i) {
    sum(totals_.jobs[static_cast<size_t>(group.entry->InLane())][i], counts[i]);
  }
  if (group.entry->needs_gpu) sum(totals_.queued_for_gpu, counts[Number(JobStatus::kQueued)]);
  sum(totals_.bytes, group.result_bytes);
  if (HaveEnded(counts)) return list(ended_, std::pair(group.last_end, id));
  sum(totals_.bytes, group.entry->bytes);
  list(open_, id);
}

template <class Edit>
void GroupIndex::Change(const std::string& id, const Edit& edit) {
  IndexedGroup& group = groups_[id];
  const bool was_open = open_.contains(id);
  Enter(id, group, false);
  edit(group);
  Enter(id, group, true);
  if (was_open && !open_.contains(id)) {
    group.needs = std::vector<size_t>();
    if (group.entry && group.entry->batch_size != 0) ended_batches_.push_back(id);
  }
}

void GroupIndex::ApplyCatalog(const StreamRecord& record) {
  std::string_view name = record.key;
  const std::string_view kind = TakeUntil(name, ".");
  bool is_removal = false;
  if (kind == "asset") {
    const std::optional<AssetRecord> asset = DecodeAsset(record.data);
    if (const auto known = asset_ids_.extract(record.key)) {
      totals_.bytes -= asset_bytes_.extract(known.mapped()).mapped();
    }
    is_removal = !asset;
    if (asset) {
      asset_ids_[record.key] = asset->id;
      totals_.bytes += asset_bytes_[asset->id] = asset->bytes;
    }
  } else if (kind == "order") {
    const std::string id(name);
    Change(id, [&](IndexedGroup& group) {
      if (group.entry) {
        newest_first_.erase(group.position);
        by_key_.erase(group.entry->key);
      }
      group.entry = DecodeGroup(record.data);
      group.position = record.sequence;
      group.stray_after = {};
      is_removal = !group.entry;
      if (!group.entry) return;
      newest_first_[group.position] = id;
      if (!group.entry->key.empty()) by_key_[group.entry->key] = id;
    });
  }
  if (!is_removal) return;
  last_removal_ = record.sequence;
  tombstones_.emplace_back(DecodeTombstone(record.data).value_or(Tombstone()).removed,
                           record.sequence);
}

void GroupIndex::ApplyJobs(const StreamRecord& record) {
  std::string_view rest = record.key;
  const std::string id(TakeUntil(rest, "."));
  const std::string_view kind = TakeUntil(rest, ".");
  Change(id, [&](IndexedGroup& group) {
    if (group.position == 0) group.stray_after = Now() + kLongestSubmission;
    if (kind == "job") return ApplyJob(group, std::stoul(std::string(rest)), record);
    group.other_sequences.push_back(record.sequence);
    if (kind == "names") {
      for (const std::string& name : DecodeNames(record.data)) group.needs.push_back(NeedOf(name));
    } else if (kind == "cancel") {
      group.is_cancelled = true;
      group.last_end = std::max(group.last_end, DecodeMoment(record.data));
    }
  });
}

std::vector<AssetRecord> GroupIndex::ListAssets(const std::string& after, size_t most) const {
  std::vector<AssetRecord> assets;
  for (auto next = asset_bytes_.upper_bound(after);
       next != asset_bytes_.end() && assets.size() < most; ++next) {
    assets.push_back({next->first, "", next->second});
  }
  return assets;
}

bool GroupIndex::NeedsAsset(const std::string& id) const {
  const size_t need = NeedOf(id);
  return std::ranges::any_of(open_, [&](const std::string& group) {
    return std::ranges::count(groups_.at(group).needs, need) != 0;
  });
}

const IndexedGroup* GroupIndex::Find(const std::string& id) const {
  const auto group = groups_.find(id);
  return group != groups_.end() && group->second.entry ? &group->second : nullptr;
}

std::optional<KeyHolder> GroupIndex::HolderOf(const std::string& key) const {
  const auto holder = by_key_.find(key);
  if (holder == by_key_.end()) return std::nullopt;
  return KeyHolder{holder->second,
                   groups_.at(holder->second).entry.value_or(GroupEntry()).fingerprint};
}

std::optional<std::string> GroupIndex::EndedBefore(Milliseconds moment) const {
  if (ended_.empty() || ended_.begin()->first >= moment) return std::nullopt;
  return ended_.begin()->second;
}

JobPage GroupIndex::List(const JobFilter& filter) const {
  const auto before = static_cast<uint64_t>(filter.Before());
  JobPage page;
  for (auto next = newest_first_.lower_bound(before >> kIndexBits); next != newest_first_.end();
       ++next) {
    const std::string& id = next->second;
    if (!filter.batch.empty() && id != filter.batch) continue;
    const IndexedGroup& group = groups_.at(id);
    if (!group.entry || (filter.status && group.Counts()[Number(*filter.status)] == 0)) continue;
    const uint64_t first = group.position << kIndexBits;
    for (uint64_t index = std::min(group.entry->Jobs(), before - first); index-- > 0;) {
      const std::optional<JobStatus> status = group.StatusOf(index);
      if (!status || (filter.status && status != filter.status)) continue;
      if (page.jobs.size() == filter.limit) return page;
      page.jobs.push_back({group.entry->JobId(id, index)});
      page.next = std::to_string(first + index);
    }
  }
  page.next.clear();
  return page;
}

std::vector<std::pair<std::string, GroupEntry>> GroupIndex::Unsent(Milliseconds before) const {
  std::vector<std::pair<std::string, GroupEntry>> unsent;
  for (const std::string& id : open_) {
    const IndexedGroup& group = groups_.at(id);
    if (group.entry && group.entry->created < before && group.slots.size() < group.entry->Jobs()) {
      unsent.emplace_back(id, *group.entry);
    }
  }
  return unsent;
}

GroupIndex::JobVersions GroupIndex::OpenJobs(const std::string& lane) const {
  JobVersions jobs;
  for (const std::string& id : open_) {
    const IndexedGroup& group = groups_.at(id);
    if (!group.entry || LaneKey(group.entry->InLane(), group.entry->needs_gpu) != lane) continue;
    for (size_t i = 0; i < group.slots.size(); ++i) {
      const std::optional<JobStatus> status = group.StatusOf(i);
      if (status && !HasEnded(*status)) {
        jobs.emplace(group.entry->JobId(id, i), group.slots[i].sequence);
      }
    }
  }
  return jobs;
}

std::vector<uint64_t> GroupIndex::TakeTombstones(Milliseconds before, size_t most) {
  std::vector<uint64_t> sequences;
  while (sequences.size() < most && !tombstones_.empty() && tombstones_.front().first < before) {
    sequences.push_back(tombstones_.front().second);
    tombstones_.pop_front();
  }
  return sequences;
}

std::vector<uint64_t> GroupIndex::TakeStrays(size_t most) {
  std::erase_if(without_entry_, [&](const std::string& id) {
    const IndexedGroup& group = groups_.at(id);
    if (group.stray_after > Now()) return false;
    strays_.insert(strays_.end(), group.other_sequences.begin(), group.other_sequences.end());
    for (const IndexedGroup::Slot& slot : group.slots) {
      if (slot.sequence != 0) strays_.push_back(slot.sequence);
    }
    groups_.erase(id);
    return true;
  });
  const auto end = strays_.begin() + static_cast<ptrdiff_t>(std::min(most, strays_.size()));
  std::vector<uint64_t> sequences(strays_.begin(), end);
  strays_.erase(strays_.begin(), end);
  return sequences;
}

}  // namespace rasterd
