#pragma once
#include <algorithm>
#include <boost/beast/core/tcp_stream.hpp>
#include <memory>

#include "server/http/connection.h"

// What reading a request and writing its answer share.
namespace rasterd {

namespace beast = boost::beast;

// The next step of a connection, or of a part of it, which it keeps alive. All steps of a part have
// this one type, so that Beast's templates are compiled once.
template <class Part>
struct Continuation {
  using Step = void (Part::*)(const beast::error_code& error);

  Continuation(Connection& connection, Part* part_of_it, Step next)
      : part(connection.shared_from_this(), part_of_it), step(next) {}
  void operator()(const beast::error_code& error, size_t /*bytes*/ = 0) const {
    ((*part).*step)(error);
  }

  std::shared_ptr<Part> part;
  Step step;
};

inline constexpr double kLeastBytesPerSecond = 1024;
// For each step of a transfer once the service is closing, or its connection is evicted.
inline constexpr Seconds kLastWords{2};

inline Seconds TimeEarned(uint64_t bytes) {
  return Seconds(static_cast<double>(bytes) / kLeastBytesPerSecond);
}

// For the next step of a transfer. It earns time by its bytes, so a trickle runs out.
inline Clock::duration TimeAllowed(const Service& service, Clock::time_point start,
                                   uint64_t bytes_so_far) {
  const Seconds idle = service.options.idle_timeout;
  const Seconds time =
      std::min(idle, idle + TimeEarned(bytes_so_far) - Seconds(Clock::now() - start));
  return Ticks(service.closing ? std::min(time, kLastWords) : time);
}

}  // namespace rasterd
