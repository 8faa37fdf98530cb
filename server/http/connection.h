#pragma once
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <memory>
#include <set>
#include <string>

#include "server/http/service.h"
#include "server/store/digest.h"

// Only the I/O thread touches what is declared here.
namespace rasterd {

namespace asio = boost::asio;

using Clock = std::chrono::steady_clock;

inline Clock::duration Ticks(Seconds time) {
  return std::chrono::duration_cast<Clock::duration>(time);
}

// One client. Its requests are read, run and answered in turn; it lives while a step is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  enum class Awaits {
    kWork,    // of the service's own, or the end of its eviction
    kClient,  // for a request, for more of one, or to read an answer
    kJob,     // in a long poll
  };
  struct Standing {
    Awaits awaits = Awaits::kWork;
    Clock::time_point since;    // for a client, as if it had come at the least speed and stopped
    bool holds_body = false;    // that is still to come in full
    bool holds_memory = false;  // of the budget, for an answer that is on its way
  };

  virtual ~Connection() = default;

  // Whether it waits for a request.
  [[nodiscard]] virtual bool IsIdle() const = 0;
  [[nodiscard]] virtual Standing Stand() const = 0;
  // From its reader and its writer.
  virtual void NoteProgress(size_t bytes) = 0;
  // Whether its client took a part of an answer within this time, which then counts as progress.
  // The kernel holds so much of one that a slow reader can look stalled for many seconds.
  virtual bool IsStillReceiving(Seconds within) = 0;
  // Ends it, with an answer if one can be given. It must not be awaiting work.
  virtual void Evict() = 0;

  // Tells that a job or batch may have changed.
  virtual void Wake(const std::string& id) = 0;
  // For when the service starts to close.
  virtual void WindDown() = 0;
  // Ends the request in hand: with a 503 answer, if it is being rendered.
  virtual void Abort() = 0;
};

// What the connections share.
struct Clients {
  [[nodiscard]] size_t Staying() const { return connections.size() - evicted; }

  size_t limit = 0;
  std::set<Connection*> connections;
  size_t evicted = 0;  // of those; they are about to end
  size_t at_work = 0;  // of those; another thread has their request, or will
  uint64_t body_bytes = 0;
  uint64_t requests = 0;
  std::string id_prefix = RandomId().substr(0, 8);
};

// The connection is among the clients' until it ends.
void StartConnection(asio::ip::tcp::socket socket, Service& service, Clients& clients);

}  // namespace rasterd
