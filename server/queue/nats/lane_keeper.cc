#include "server/queue/nats/lane_keeper.h"

#include <algorithm>

#include "server/system/log.h"

namespace rasterd {
namespace {

// A stream and its consumer also differ for a moment after each change.
constexpr int kLeastSightings = 3;
// The sightings double with each new consumer that is no better, but only so often.
constexpr int kMostDoublings = 8;
constexpr std::chrono::seconds kLongestElection(9);

}  // namespace

void LaneKeeper::Look() {
  const std::optional<Clock::time_point> silent_since = std::exchange(silent_since_, std::nullopt);
  const std::optional<JetStream::Consumer> consumer = AskConsumer();
  const JetStream::LaneContent content = streams_.ContentOf(lane_);
  if (!consumer) {
    // Its stream answers, so NATS is there. Restarts can leave its replicas without a leader.
    if (silent_since && Clock::now() - *silent_since >= kLongestElection) {
      return Remake("it does not answer");
    }
    silent_since_ = silent_since.value_or(Clock::now());
    return;
  }
  if (const std::optional<Symptom> symptom = Examine(*consumer, content)) Treat(*symptom);
  // The consumer's own count of what waits may be wrong.
  if (content.messages == 0 || !streams_.NextInLane(lane_, consumer->delivered_to)) FindLostJobs();
}

// Asking also makes NATS 2.9 count anew. After a redelivery to a client that has gone, it counts
// one message too few, and so withholds the lane's last one.
std::optional<JetStream::Consumer> LaneKeeper::AskConsumer() {
  try {
    return streams_.ConsumerOf(lane_);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<LaneKeeper::Symptom> LaneKeeper::Examine(const JetStream::Consumer& consumer,
                                                       const JetStream::LaneContent& content) {
  if (consumer.delivered_to > content.last_sequence) {
    return Symptom("it is ahead of its stream", consumer.delivered_to);
  }
  const auto oldest = content.messages == 0 ? std::nullopt : streams_.NextInLane(lane_, 0);
  if (oldest && oldest->sequence <= consumer.answered_to) {
    return Symptom("it has passed over a message", oldest->sequence);
  }
  if (consumer.open == content.messages) return Symptom();
  if (streams_.ConsumerOf(lane_) != consumer) return std::nullopt;
  return Symptom("it counts other messages than its stream has", consumer.open - content.messages);
}

void LaneKeeper::Treat(const Symptom& symptom) {
  if (std::exchange(symptom_, symptom) != symptom) sightings_ = 0;
  if (symptom_ == Symptom()) {
    remakes_ = 0;
  } else if (++sightings_ >= kLeastSightings << std::min(remakes_, kMostDoublings)) {
    sightings_ = 0;
    ++remakes_;
    Remake(symptom_.first);
  }
}

void LaneKeeper::Remake(std::string_view cause) {
  Log(LogLevel::kWarning, "A lane's consumer is made anew", {{"lane", lane_}, {"cause", cause}});
  streams_.RemakeConsumer(lane_);
  streams_.Hint(JobTable::kWorkTopic, "");
}

// A job that stays as it is for longer than a lease, between two moments at which its lane had
// nothing to deliver, is being worked on or has lost its message.
void LaneKeeper::FindLostJobs() {
  const Clock::time_point now = Clock::now();
  const auto before = std::exchange(unchanged_since_, {});
  for (const auto& job : catalog_.Ask([&](const auto& index) { return index.OpenJobs(lane_); })) {
    const auto known = before.find(job);
    unchanged_since_[job] = known == before.end() ? now : known->second;
  }
  for (auto& [job, since] : unchanged_since_) {
    if (now - since < kLease + kInterval / 2) continue;
    if (jobs_.SendAgain(job.first, job.second)) {
      Log(LogLevel::kWarning, "A job is queued once more", {{"job", job.first}});
    }
    since = now;
  }
}

}  // namespace rasterd
