#include "server/queue/nats/job_table.h"

#include "server/system/text.h"

namespace rasterd {
namespace {

// In one claim, so that a large cancelled batch does not hold up the other lanes.
constexpr size_t kMostDropped = 4096;
// While messages turn out to be of no use, each pull asks for this share of those dropped so far.
constexpr size_t kDroppedPerPulled = 8;

std::string GroupIdOf(const std::string& job) { return job.substr(0, job.find('-')); }

}  // namespace

std::optional<GroupEntry> JobTable::FindGroup(const std::string& id) {
  if (!IsGroupId(id)) return std::nullopt;
  const std::optional<StreamRecord> record = streams_.Get(Stream::kCatalog, GroupKey(id));
  return record ? DecodeGroup(record->data) : std::nullopt;
}

std::optional<JobTable::Row> JobTable::Read(const std::string& id) {
  Row row = {GroupIdOf(id)};
  const std::optional<GroupEntry> group = FindGroup(row.group_id);
  if (!group) return std::nullopt;
  row.group = *group;
  row.index = ParseNumber<size_t>(id.substr(id.find('-') + 1), 0, group->Jobs() - 1).value_or(0);
  if (group->JobId(row.group_id, row.index) != id) return std::nullopt;

  if (const auto record = streams_.Get(Stream::kJobs, JobKey(row.group_id, row.index))) {
    row.job = DecodeJob(record->data);
    row.sequence = record->sequence;
  }
  if (row.job.is_forgotten) return std::nullopt;
  if (group->batch_size == 0) return row;
  const std::optional<StreamRecord> cancel = streams_.Get(Stream::kJobs, CancelKey(row.group_id));
  if (cancel && (!HasEnded(row.job.status) || row.sequence > cancel->sequence)) {
    row.job = {.status = JobStatus::kCancelled, .ended = DecodeMoment(cancel->data)};
    const std::lock_guard lock(mutex_);
    ended_batch_ = row.group_id;
  }
  return row;
}

bool JobTable::Write(const Row& row) {
  return streams_.Replace(Stream::kJobs,
                          {JobKey(row.group_id, row.index), Encode(row.job), row.sequence});
}

Job JobTable::JobOf(const Row& row) {
  Job job = {.id = row.group.JobId(row.group_id, row.index),
             .status = row.job.status,
             .created = row.group.created,
             .ended = row.job.ended,
             .error = row.job.error,
             .lease = row.job.lease,
             .interrupted = row.job.interrupted,
             .deaths = row.job.deaths,
             .lost_workers = row.job.lost_workers};
  if (row.group.batch_size == 0) return job;
  job.batch = row.group_id;
  const std::string key = NamesKey(row.group_id, row.index / kNamesPerPart);
  const std::lock_guard lock(mutex_);
  if (names_key_ != key) {
    const std::optional<StreamRecord> part = streams_.Get(Stream::kJobs, key);
    if (!part) return job;  // the batch was removed just now
    names_ = DecodeNames(part->data);
    names_key_ = key;
  }
  job.model = names_.at(row.index % kNamesPerPart);
  return job;
}

std::optional<Job> JobTable::Find(const std::string& id) {
  const std::optional<Row> row = Read(id);
  return row ? std::optional(JobOf(*row)) : std::nullopt;
}

void JobTable::Send(const std::string& id, const GroupEntry& group) {
  std::vector<StreamRecord> messages(group.Jobs(), {LaneKey(group.InLane(), group.needs_gpu)});
  for (size_t i = 0; i < messages.size(); ++i) messages[i].data = group.JobId(id, i);
  streams_.PutAll(Stream::kWork, messages, /*once=*/true);
  Write({id, group.Jobs() - 1});
  streams_.Hint(kWorkTopic, id);
}

bool JobTable::SendAgain(const std::string& id, uint64_t sequence) {
  std::optional<Row> row = Read(id);
  if (!row || row->sequence != sequence || HasEnded(row->job.status)) return false;
  if (row->job.status == JobStatus::kRunning) {
    const std::optional<StreamRecord> held = streams_.At(Stream::kWork, row->job.message);
    if (held && held->data == id) return false;
    row->job.interrupted = true;
  }
  row->job.status = JobStatus::kQueued;
  if (!Write(*row)) return false;
  const StreamRecord message = {LaneKey(row->group.InLane(), row->group.needs_gpu), id};
  streams_.PutAll(Stream::kWork, {&message, 1});
  streams_.Hint(kWorkTopic, id);
  return true;
}

bool JobTable::IsOfEndedBatch(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return GroupIdOf(id) == ended_batch_;
}

std::optional<Job> JobTable::Take(const Delivery& delivery) {
  const std::string& id = delivery.record.data;
  const auto drop = [&] {
    streams_.Acknowledge(delivery.receipt);
    return std::nullopt;
  };
  if (IsOfEndedBatch(id)) return drop();
  for (;;) {
    std::optional<Row> row = Read(id);
    const auto group = row ? std::nullopt : streams_.Get(Stream::kCatalog, GroupKey(GroupIdOf(id)));
    if (group && DecodeTombstone(group->data)) {
      const std::lock_guard lock(mutex_);
      ended_batch_ = GroupIdOf(id);
    }
    if (!row || HasEnded(row->job.status)) return drop();
    JobEntry& job = row->job;
    if (job.status == JobStatus::kRunning) {
      // The group was sent twice, and its holder answers for the other message.
      if (job.message != delivery.record.sequence) return drop();
      // No lease has lapsed: the consumer has forgotten this message, and now knows it again.
      if (delivery.is_first) return std::nullopt;
      job.interrupted = true;
      ++job.lost_workers;
    }
    job.status = JobStatus::kRunning;
    ++job.lease;
    job.message = delivery.record.sequence;
    job.receipt = delivery.receipt;
    Job taken = JobOf(*row);
    if (Write(*row)) return taken;
  }
}

std::optional<Job> JobTable::Claim(const std::string& lane) {
  for (size_t dropped = 0; dropped < kMostDropped;) {
    const std::vector<Delivery> deliveries = streams_.Pull(lane, 1 + dropped / kDroppedPerPulled);
    if (deliveries.empty()) return std::nullopt;
    std::optional<Job> job;
    for (const Delivery& delivery : deliveries) {
      if (job) {
        streams_.GiveBack(delivery.receipt);
      } else if (job = Take(delivery); !job) {
        ++dropped;
      }
    }
    if (job) return job;
  }
  streams_.Hint(kWorkTopic, "");
  return std::nullopt;
}

bool JobTable::Renew(const Job& job) {
  const std::optional<Row> row = Read(job.id);
  if (!row || row->job.status != JobStatus::kRunning || row->job.lease != job.lease) return false;
  streams_.ReportProgress(row->job.receipt);
  return true;
}

bool JobTable::Release(const Job& job, const Ending& ending) {
  for (;;) {
    std::optional<Row> row = Read(job.id);
    // Its message comes once more, and is dropped then.
    if (!row || HasEnded(row->job.status)) return false;
    JobEntry& entry = row->job;
    if (entry.lease != job.lease) {
      // This worker was only cut off, so the takeover was no sign against the job.
      entry.lost_workers = std::max(entry.lost_workers - 1, 0);
      if (Write(*row)) return false;
      continue;
    }
    if (entry.status != JobStatus::kRunning) return false;
    const std::string receipt = std::exchange(entry.receipt, "");
    entry.status = ending.status;
    entry.ended = HasEnded(ending.status) ? Now() : Milliseconds();
    entry.error = ending.error;
    entry.bytes = ending.bytes;
    entry.deaths += ending.died ? 1 : 0;
    if (!Write(*row)) continue;
    if (HasEnded(ending.status)) {
      streams_.Acknowledge(receipt);
      streams_.Hint(kEndTopic, job.id);
    } else if (!ending.postponed) {
      streams_.GiveBack(receipt);
      streams_.Hint(kWorkTopic, job.id);
    }
    return true;
  }
}

bool JobTable::Cancel(const std::string& id) {
  for (;;) {
    std::optional<Row> row = Read(id);
    if (!row || HasEnded(row->job.status)) return false;
    // This record must not pass for the sign that the others were sent.
    if (row->sequence == 0 && row->index != 0 && row->index + 1 == row->group.Jobs()) {
      Send(row->group_id, row->group);
      continue;
    }
    row->job = {.status = JobStatus::kCancelled, .ended = Now()};
    if (!Write(*row)) continue;
    streams_.Hint(kWorkTopic, id);
    return true;
  }
}

bool JobTable::Forget(const std::string& id) {
  for (;;) {
    std::optional<Row> row = Read(id);
    if (!row || row->group.batch_size == 0 || !HasEnded(row->job.status)) return false;
    row->job.is_forgotten = true;
    if (Write(*row)) return true;
  }
}

}  // namespace rasterd
