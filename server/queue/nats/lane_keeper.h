#pragma once
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "server/queue/nats/catalog.h"
#include "server/queue/nats/job_table.h"

namespace rasterd {

// Mends what a killed NATS leaves of one lane. NATS saves a stream and its consumer apart, and
// each with a delay, so after a restart they can disagree for good. The records say what is open;
// a message is only a job's turn, and a consumer only a view of the messages.
class LaneKeeper {
 public:
  static constexpr Milliseconds kInterval{2000};

  LaneKeeper(std::string lane, JetStream& streams, JobTable& jobs, Catalog& catalog)
      : lane_(std::move(lane)), streams_(streams), jobs_(jobs), catalog_(catalog) {}

  // To be called every kInterval. Throws Error.
  void Look();

 private:
  using Clock = std::chrono::steady_clock;
  // What is wrong, and a number that stays the same while that lasts. Empty if nothing is.
  using Symptom = std::pair<std::string_view, uint64_t>;

  [[nodiscard]] std::optional<JetStream::Consumer> AskConsumer();
  // Nothing, if the lane was too busy to tell.
  [[nodiscard]] std::optional<Symptom> Examine(const JetStream::Consumer& consumer,
                                               const JetStream::LaneContent& content);
  void Treat(const Symptom& symptom);
  void Remake(std::string_view cause);
  void FindLostJobs();

  std::string lane_;
  JetStream& streams_;
  JobTable& jobs_;
  Catalog& catalog_;
  std::optional<Clock::time_point> silent_since_;
  Symptom symptom_;
  int sightings_ = 0;  // of it, in a row
  int remakes_ = 0;    // since the consumer was last sound
  std::map<GroupIndex::JobVersions::value_type, Clock::time_point> unchanged_since_;
};

}  // namespace rasterd
