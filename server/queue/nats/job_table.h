#pragma once
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/queue/nats/jetstream.h"
#include "server/queue/nats/records.h"

namespace rasterd {

// The steps that concern one job. They need no index, so they are all that a worker uses. Each
// changes one record, on condition that nobody else has since it was read. Thread-safe. Functions
// throw Error, and are as the Queue's.
class JobTable {
 public:
  // Hints that workers need, and those that only front ends do.
  static constexpr const char* kWorkTopic = "work";
  static constexpr const char* kEndTopic = "end";

  explicit JobTable(JetStream& streams) : streams_(streams) {}

  [[nodiscard]] std::optional<GroupEntry> FindGroup(const std::string& id);
  [[nodiscard]] std::optional<Job> Find(const std::string& id);

  // Puts an accepted group's jobs into the work stream, and then gives the last one a record, as a
  // sign that all are there. Doing it twice is harmless.
  void Send(const std::string& id, const GroupEntry& group);

  // Gives a job a new message, unless its record has changed from `sequence`, or it runs and still
  // has one. Returns whether it did.
  bool SendAgain(const std::string& id, uint64_t sequence);

  std::optional<Job> Claim(const std::string& lane);
  bool Renew(const Job& job);
  bool Release(const Job& job, const Ending& ending);
  bool Cancel(const std::string& id);
  // For a batch's job that has ended. Returns whether it is one.
  bool Forget(const std::string& id);

 private:
  struct Row {
    std::string group_id;
    size_t index = 0;
    GroupEntry group;
    JobEntry job;           // cancelled, if its batch's cancel says so
    uint64_t sequence = 0;  // of its record, if it has one
  };

  [[nodiscard]] std::optional<Row> Read(const std::string& id);
  bool Write(const Row& row);
  [[nodiscard]] Job JobOf(const Row& row);
  [[nodiscard]] bool IsOfEndedBatch(const std::string& id);
  // Answers for a message that is of no more use.
  std::optional<Job> Take(const Delivery& delivery);

  JetStream& streams_;
  // Neighbours in a batch are mostly read one after the other.
  std::mutex mutex_;
  std::string names_key_;
  std::vector<std::string> names_;
  std::string ended_batch_;  // its messages are dropped unread
};

}  // namespace rasterd
