#include "server/queue/nats/group_index.h"

#include <algorithm>

#include "server/system/text.h"

namespace rasterd {
namespace {

// An order's names are written before its entry, by a front end that may die in between.
constexpr std::chrono::minutes kLongestSubmission(10);
// A cursor holds an order's position, and below it a job's index.
constexpr int kIndexBits = 20;

constexpr size_t Number(JobStatus status) { return static_cast<size_t>(status); }

size_t NeedOf(const std::string& name) { return std::hash<std::string>()(AssetOf(name)); }

void ApplyJob(IndexedOrder& order, size_t index, const StreamRecord& record) {
  const JobEntry job = DecodeJob(record.data);
  if (index >= order.slots.size()) order.slots.resize(index + 1);
  IndexedOrder::Slot& slot = order.slots[index];
  if (slot.sequence == 0) {
    ++order.records;
  } else if (!slot.is_forgotten) {
    --order.recorded[Number(slot.status)];
  }
  order.result_bytes -= slot.bytes;
  slot = {record.sequence, 0, JobStatus::kRunning, job.is_forgotten};
  if (!order.is_cancelled) {
    slot.status = job.status;
    slot.bytes = job.is_forgotten ? 0 : job.bytes;
    order.last_end = std::max(order.last_end, job.ended);
  }
  order.result_bytes += slot.bytes;
  if (!slot.is_forgotten) ++order.recorded.at(Number(slot.status));
}

}  // namespace

StatusCounts IndexedOrder::Counts() const {
  StatusCounts counts = recorded;
  counts[Number(JobStatus::kQueued)] += entry.value_or(OrderEntry()).Jobs() - records;
  if (is_cancelled) {
    counts[Number(JobStatus::kCancelled)] += std::exchange(counts[Number(JobStatus::kQueued)], 0) +
                                             std::exchange(counts[Number(JobStatus::kRunning)], 0);
  }
  return counts;
}

std::optional<JobStatus> IndexedOrder::StatusOf(size_t index) const {
  const Slot slot = index < slots.size() ? slots[index] : Slot();
  if (slot.is_forgotten) return std::nullopt;
  return is_cancelled && !HasEnded(slot.status) ? JobStatus::kCancelled : slot.status;
}

void OrderIndex::Enter(const std::string& id, const IndexedOrder& order, bool add) {
  const auto list = [add](auto& set, const auto& item) {
    if (add) {
      set.insert(item);
    } else {
      set.erase(item);
    }
  };
  const auto sum = [add](uint64_t& total, uint64_t part) { total += add ? part : -part; };
  if (!order.entry) return list(without_entry_, id);

  const StatusCounts counts = order.Counts();
  for (size_t i = 0; i < counts.size(); ++i) {
    sum(totals_.jobs[static_cast<size_t>(order.entry->InLane())][i], counts[i]);
  }
  if (order.entry->needs_gpu) sum(totals_.queued_for_gpu, counts[Number(JobStatus::kQueued)]);
  sum(totals_.bytes, order.result_bytes);
  if (HaveEnded(counts)) return list(ended_, std::pair(order.last_end, id));
  sum(totals_.bytes, order.entry->bytes);
  list(open_, id);
}

template <class Edit>
void OrderIndex::Change(const std::string& id, const Edit& edit) {
  IndexedOrder& order = orders_[id];
  const bool was_open = open_.contains(id);
  Enter(id, order, false);
  edit(order);
  Enter(id, order, true);
  if (was_open && !open_.contains(id)) {
    order.needs = std::vector<size_t>();
    if (order.entry && order.entry->batch_size != 0) ended_batches_.push_back(id);
  }
}

void OrderIndex::ApplyCatalog(const StreamRecord& record) {
  std::string_view name = record.key;
  const std::string_view kind = TakeUntil(name, ".");
  bool is_removal = false;
  if (kind == "asset") {
    const std::optional<AssetRecord> asset = DecodeAsset(record.data);
    totals_.bytes -= asset_bytes_[record.key];
    is_removal = !asset;
    if (asset) {
      totals_.bytes += asset_bytes_[record.key] = asset->bytes;
    } else {
      asset_bytes_.erase(record.key);
    }
  } else if (kind == "order") {
    const std::string id(name);
    Change(id, [&](IndexedOrder& order) {
      if (order.entry) {
        newest_first_.erase(order.position);
        by_key_.erase(order.entry->key);
      }
      order.entry = DecodeOrder(record.data);
      order.position = record.sequence;
      order.stray_after = {};
      is_removal = !order.entry;
      if (!order.entry) return;
      newest_first_[order.position] = id;
      if (!order.entry->key.empty()) by_key_[order.entry->key] = id;
    });
  }
  if (!is_removal) return;
  last_removal_ = record.sequence;
  tombstones_.emplace_back(DecodeTombstone(record.data).value_or(Tombstone()).removed,
                           record.sequence);
}

void OrderIndex::ApplyJobs(const StreamRecord& record) {
  std::string_view rest = record.key;
  const std::string id(TakeUntil(rest, "."));
  const std::string_view kind = TakeUntil(rest, ".");
  Change(id, [&](IndexedOrder& order) {
    if (order.position == 0) order.stray_after = Now() + kLongestSubmission;
    if (kind == "job") return ApplyJob(order, std::stoul(std::string(rest)), record);
    order.other_sequences.push_back(record.sequence);
    if (kind == "names") {
      for (const std::string& name : DecodeNames(record.data)) order.needs.push_back(NeedOf(name));
    } else if (kind == "cancel") {
      order.is_cancelled = true;
      order.last_end = std::max(order.last_end, DecodeMoment(record.data));
    }
  });
}

bool OrderIndex::NeedsAsset(const std::string& id) const {
  const size_t need = NeedOf(id);
  return std::ranges::any_of(open_, [&](const std::string& order) {
    return std::ranges::count(orders_.at(order).needs, need) != 0;
  });
}

const IndexedOrder* OrderIndex::Find(const std::string& id) const {
  const auto order = orders_.find(id);
  return order != orders_.end() && order->second.entry ? &order->second : nullptr;
}

std::optional<KeyHolder> OrderIndex::HolderOf(const std::string& key) const {
  const auto holder = by_key_.find(key);
  if (holder == by_key_.end()) return std::nullopt;
  return KeyHolder{holder->second,
                   orders_.at(holder->second).entry.value_or(OrderEntry()).fingerprint};
}

std::optional<std::string> OrderIndex::EndedBefore(Milliseconds moment) const {
  if (ended_.empty() || ended_.begin()->first >= moment) return std::nullopt;
  return ended_.begin()->second;
}

JobPage OrderIndex::List(const JobFilter& filter) const {
  const auto before = static_cast<uint64_t>(filter.Before());
  JobPage page;
  for (auto next = newest_first_.lower_bound(before >> kIndexBits); next != newest_first_.end();
       ++next) {
    const std::string& id = next->second;
    if (!filter.batch.empty() && id != filter.batch) continue;
    const IndexedOrder& order = orders_.at(id);
    if (!order.entry || (filter.status && order.Counts()[Number(*filter.status)] == 0)) continue;
    const uint64_t first = order.position << kIndexBits;
    for (uint64_t index = std::min(order.entry->Jobs(), before - first); index-- > 0;) {
      const std::optional<JobStatus> status = order.StatusOf(index);
      if (!status || (filter.status && status != filter.status)) continue;
      if (page.jobs.size() == filter.limit) return page;
      page.jobs.push_back({order.entry->JobId(id, index)});
      page.next = std::to_string(first + index);
    }
  }
  page.next.clear();
  return page;
}

std::vector<std::pair<std::string, OrderEntry>> OrderIndex::Unsent(Milliseconds before) const {
  std::vector<std::pair<std::string, OrderEntry>> unsent;
  for (const std::string& id : open_) {
    const IndexedOrder& order = orders_.at(id);
    if (order.entry && order.entry->created < before && order.slots.size() < order.entry->Jobs()) {
      unsent.emplace_back(id, *order.entry);
    }
  }
  return unsent;
}

OrderIndex::JobVersions OrderIndex::OpenJobs(const std::string& lane, bool with_running) const {
  JobVersions jobs;
  for (const std::string& id : open_) {
    const IndexedOrder& order = orders_.at(id);
    if (!order.entry || LaneKey(order.entry->InLane(), order.entry->needs_gpu) != lane) continue;
    for (size_t i = 0; i < order.slots.size(); ++i) {
      const std::optional<JobStatus> status = order.StatusOf(i);
      if (status == JobStatus::kQueued || (with_running && status == JobStatus::kRunning)) {
        jobs.emplace(order.entry->JobId(id, i), order.slots[i].sequence);
      }
    }
  }
  return jobs;
}

std::vector<uint64_t> OrderIndex::TakeTombstones(Milliseconds before, size_t most) {
  std::vector<uint64_t> sequences;
  while (sequences.size() < most && !tombstones_.empty() && tombstones_.front().first < before) {
    sequences.push_back(tombstones_.front().second);
    tombstones_.pop_front();
  }
  return sequences;
}

std::vector<uint64_t> OrderIndex::TakeStrays(size_t most) {
  std::erase_if(without_entry_, [&](const std::string& id) {
    const IndexedOrder& order = orders_.at(id);
    if (order.stray_after > Now()) return false;
    strays_.insert(strays_.end(), order.other_sequences.begin(), order.other_sequences.end());
    for (const IndexedOrder::Slot& slot : order.slots) {
      if (slot.sequence != 0) strays_.push_back(slot.sequence);
    }
    orders_.erase(id);
    return true;
  });
  const auto end = strays_.begin() + static_cast<ptrdiff_t>(std::min(most, strays_.size()));
  std::vector<uint64_t> sequences(strays_.begin(), end);
  strays_.erase(strays_.begin(), end);
  return sequences;
}

}  // namespace rasterd
