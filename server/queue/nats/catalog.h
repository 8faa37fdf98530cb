#pragma once
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "server/queue/nats/group_index.h"
#include "server/queue/nats/jetstream.h"

namespace rasterd {

// Keeps a GroupIndex up with the streams, and changes the catalog stream. JetStream has no
// transactions, so each change is one record, written on condition that the stream has not moved
// since the index was asked. Thread-safe. Functions throw Error.
class Catalog {
 public:
  explicit Catalog(JetStream& streams) : streams_(streams) {}

  // Gives `ask` an index that holds every write that was finished before this call.
  template <class Question>
  auto Ask(const Question& ask) {
    const Clock::time_point asked = Clock::now();
    const std::lock_guard lock(mutex_);
    if (current_at_ <= asked) CatchUp();
    return ask(index_);
  }

  // Writes the record that `decide` gives, if any, and returns whether it did. `decide` runs again
  // whenever another process was first.
  bool Change(const std::function<std::optional<StreamRecord>(const GroupIndex&)>& decide);

  // For `decide`: throws "store_full" if the streams have a size, and could not hold a further
  // record, these new jobs, and all that the open jobs are yet to write.
  void RequireRoom(uint64_t new_jobs, uint64_t name_bytes) const;

 private:
  using Clock = std::chrono::steady_clock;

  // Returns false if the stream is no longer the one that was read.
  bool Follow(Stream stream, JetStream::End& read);
  void CatchUp();

  JetStream& streams_;
  std::mutex mutex_;
  GroupIndex index_;
  Clock::time_point current_at_;
  JetStream::End catalog_;  // how far the index has read each
  JetStream::End jobs_;
};

}  // namespace rasterd
