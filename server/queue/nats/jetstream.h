#pragma once
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/queue/nats/faults.h"
#include "server/queue/nats/nats_connection.h"

namespace rasterd {

// The first two keep the last record of each key. The third keeps a message until it is
// acknowledged.
enum class Stream { kCatalog, kJobs, kWork };

struct StreamRecord {
  std::string key;  // the subject, after the stream's prefix
  std::string data;
  uint64_t sequence = 0;
};

// A message from the work stream. Whoever knows `receipt` can answer for it.
struct Delivery {
  StreamRecord record;
  std::string receipt;
};

// Differs once a stream may have lost or reused sequence numbers, as after a restart.
using StreamEpoch = std::pair<uint64_t, std::string>;

// A cluster's streams. It connects when it is first used and after each loss, and then creates what
// is absent. Reads go to the stream's leader, so they see every finished write. Thread-safe.
// Functions throw Error.
class JetStream {
 public:
  static constexpr int kFormat = 1;

  // Each lane is a key of the work stream, with a consumer of its own.
  JetStream(const ClusterOptions& options, std::vector<std::string> lanes);

  [[nodiscard]] std::optional<StreamRecord> Get(Stream stream, const std::string& key);
  // Each writes nothing, and returns false, unless `record.sequence` is still the last of its key
  // (0 for none), or of the whole stream.
  bool Replace(Stream stream, const StreamRecord& record);
  bool Append(Stream stream, const StreamRecord& record);
  // With `once`, the stream ignores data that it got that way in the last two minutes.
  void PutAll(Stream stream, std::span<const StreamRecord> records, bool once = false);
  // Some may be gone already.
  void Delete(Stream stream, std::span<const uint64_t> sequences);

  struct End {
    StreamEpoch epoch;
    uint64_t sequence = 0;
  };
  [[nodiscard]] End EndOf(Stream stream);
  // When the catalog was made, as of the last connection; 0 before the first.
  [[nodiscard]] Milliseconds Created() const { return created_; }
  // Visits in order the records after `position`, at least up to `end`, and moves `position` on.
  void Read(Stream stream, uint64_t& position, uint64_t end,
            const std::function<void(const StreamRecord&)>& visit);

  // Does not wait. A message comes again after kLease, unless it is answered.
  [[nodiscard]] std::vector<Delivery> Pull(const std::string& lane, size_t most);
  struct Backlog {
    uint64_t undelivered = 0;
    uint64_t unanswered = 0;
  };
  [[nodiscard]] Backlog BacklogOf(const std::string& lane);
  void Acknowledge(const std::string& receipt);
  void ReportProgress(const std::string& receipt);
  void GiveBack(const std::string& receipt);

  // Hints are not stored. A listener's topic may be "*".
  void Hint(const std::string& topic, const std::string& text);
  // Returns on `stop`, and throws when the connection is lost.
  void Listen(const std::string& topic, const std::stop_token& stop,
              const std::function<void(const std::string& text)>& hear);

 private:
  struct Answer;

  [[nodiscard]] std::string NameOf(Stream stream) const;
  [[nodiscard]] std::string PrefixOf(Stream stream) const;
  [[nodiscard]] std::shared_ptr<const NatsConnection> Connection();
  void Prepare(const NatsConnection& connection);
  void PrepareStream(const NatsConnection& connection, Stream stream);
  // Runs `use` on the connection. After a failure, the streams are checked again.
  template <class Use>
  auto With(const Use& use);
  // Throws for any error but those named.
  [[nodiscard]] Answer Parse(const std::string& text,
                             std::initializer_list<int> expected = {}) const;
  [[nodiscard]] std::optional<StreamRecord> Fetch(Stream stream, const std::string& query);
  bool PutIf(Stream stream, const StreamRecord& record, const char* condition);
  [[nodiscard]] std::vector<Delivery> PullFrom(Stream stream, const std::string& consumer,
                                               size_t most);
  void ReadInBulk(Stream stream, uint64_t& position, uint64_t end,
                  const std::function<void(const StreamRecord&)>& visit);

  const ClusterOptions options_;
  const NatsAddress address_;
  const std::vector<std::string> lanes_;
  RecentOutage outage_;
  std::atomic<bool> is_prepared_ = false;
  std::atomic<uint64_t> connections_ = 0;
  std::atomic<Milliseconds> created_{};
  std::mutex mutex_;
  std::shared_ptr<const NatsConnection> connection_;
};

}  // namespace rasterd
