#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace rasterd {

using Seconds = std::chrono::duration<double>;

struct ServerOptions {
  std::string host;  // a numeric address
  int port = 0;
  int threads = 1;            // that one render may use
  int renders = 1;            // at a time
  size_t queue_limit = 0;     // requests that may wait for one of those places
  uint64_t body_limit = 0;    // bytes in one request
  uint64_t bodies_limit = 0;  // bytes in all the requests that are held
  Seconds timeout{};          // from a request's last byte to its answer
  Seconds idle_timeout{};     // for all of a request's headers, and for each later step
};

// Serves until SIGTERM or SIGINT, and then answers the requests that it has taken. Throws an Error
// if it cannot listen.
void Serve(const ServerOptions& options,
           const std::function<void(const std::string& url, int port)>& on_listening);

}  // namespace rasterd
