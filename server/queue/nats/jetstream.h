#pragma once
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/queue/nats/faults.h"
#include "server/queue/nats/stream_layout.h"

namespace rasterd {

struct StreamRecord {
  std::string key;  // the subject, after the stream's prefix
  std::string data;
  uint64_t sequence = 0;
};

// A message from the work stream. Whoever knows `receipt` can answer for it.
struct Delivery {
  StreamRecord record;
  std::string receipt;
  bool is_first = false;  // as far as its consumer remembers
};

// Differs once a stream may have lost or reused sequence numbers, as after a restart.
using StreamEpoch = std::pair<uint64_t, std::string>;

// A cluster's streams. It connects when it is first used and after each loss, and then creates what
// is absent. Reads go to the stream's leader, so they see every finished write. Thread-safe.
// Functions throw Error.
class JetStream {
 public:
  JetStream(const ClusterOptions& options, std::vector<std::string> lanes);

  [[nodiscard]] std::optional<StreamRecord> Get(Stream stream, const std::string& key);
  [[nodiscard]] std::optional<StreamRecord> At(Stream stream, uint64_t sequence);
  // Each writes nothing, and returns false, unless `record.sequence` is still the last of its key
  // (0 for none), or of the whole stream. Replace also returns false if its answer was lost, and
  // its record has been replaced since.
  bool Replace(Stream stream, const StreamRecord& record);
  bool Append(Stream stream, const StreamRecord& record);
  // With `once`, the stream ignores data that it got that way in the last two minutes.
  void PutAll(Stream stream, std::span<const StreamRecord> records, bool once = false);
  // Some may be gone already.
  void Delete(Stream stream, std::span<const uint64_t> sequences);

  struct End {
    StreamEpoch epoch;
    uint64_t sequence = 0;
    uint64_t room = UINT64_MAX;  // in bytes
  };
  [[nodiscard]] End EndOf(Stream stream);
  // When the catalog was made, as of the last connection; 0 before the first.
  [[nodiscard]] Milliseconds Created() const { return created_; }
  // Visits in order the records after `position`, at least up to `end`, and moves `position` on.
  void Read(Stream stream, uint64_t& position, uint64_t end,
            const std::function<void(const StreamRecord&)>& visit);

  // Does not wait, and may give more than `most`. A message comes again after kLease, unless it is
  // answered.
  [[nodiscard]] std::vector<Delivery> Pull(const std::string& lane, size_t most);
  void Acknowledge(const std::string& receipt);
  void ReportProgress(const std::string& receipt);
  void GiveBack(const std::string& receipt);

  // What a lane's consumer believes.
  struct Consumer {
    uint64_t delivered_to = 0;  // a sequence of the stream
    uint64_t answered_to = 0;
    uint64_t deliveries = 0;
    uint64_t open = 0;  // messages that are yet to be delivered or answered
    bool operator==(const Consumer&) const = default;
  };
  [[nodiscard]] Consumer ConsumerOf(const std::string& lane);
  // And what the stream holds.
  struct LaneContent {
    uint64_t messages = 0;
    uint64_t last_sequence = 0;  // of all lanes
  };
  [[nodiscard]] LaneContent ContentOf(const std::string& lane);
  [[nodiscard]] std::optional<StreamRecord> NextInLane(const std::string& lane, uint64_t after);
  // The new one delivers each of the lane's messages, and honours the old one's receipts.
  void RemakeConsumer(const std::string& lane);

  // Hints are not stored. A listener's topic may be "*".
  void Hint(const std::string& topic, const std::string& text);
  // Returns on `stop`, and throws when the connection is lost.
  void Listen(const std::string& topic, const std::stop_token& stop,
              const std::function<void(const std::string& text)>& hear);

 private:
  [[nodiscard]] std::shared_ptr<const NatsConnection> Connection();
  // Runs `use` on the connection. After a failure, the streams are checked again.
  template <class Use>
  auto With(const Use& use);
  [[nodiscard]] std::optional<StreamRecord> Fetch(Stream stream, const nlohmann::json& query);
  [[nodiscard]] std::optional<StreamRecord> Next(Stream stream, const std::string& subjects,
                                                 uint64_t after);
  [[nodiscard]] std::vector<Delivery> DeliveriesOf(Stream stream,
                                                   std::vector<NatsMessage> messages) const;
  void ReadInBulk(Stream stream, uint64_t& position, uint64_t end,
                  const std::function<void(const StreamRecord&)>& visit);

  const ClusterOptions options_;
  const NatsAddress address_;
  const StreamLayout layout_;
  RecentOutage outage_;
  std::atomic<bool> is_prepared_ = false;
  std::atomic<uint64_t> connections_ = 0;
  std::atomic<Milliseconds> created_{};
  std::mutex mutex_;
  std::shared_ptr<const NatsConnection> connection_;
};

}  // namespace rasterd
