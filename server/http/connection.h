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
  virtual ~Connection() = default;

  // Whether it waits for a request, and since when it has done what it does now.
  [[nodiscard]] virtual bool IsIdle() const = 0;
  [[nodiscard]] virtual Clock::time_point Since() const = 0;

  // Tells that a job or batch may have changed.
  virtual void Wake(const std::string& id) = 0;
  // For when the service starts to close.
  virtual void WindDown() = 0;
  // Ends the request in hand: with a 503 answer, if it is being rendered.
  virtual void Abort() = 0;
};

// What the connections share.
struct Clients {
  std::set<Connection*> connections;
  uint64_t body_bytes = 0;
  uint64_t requests = 0;
  std::string id_prefix = RandomId().substr(0, 8);
};

// The connection is among the clients' until it ends.
void StartConnection(asio::ip::tcp::socket socket, Service& service, Clients& clients);

}  // namespace rasterd
