#pragma once
#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "server/http/access.h"
#include "server/http/routing.h"
#include "server/http/task_threads.h"
#include "server/queue/runners.h"
#include "server/queue/service_state.h"

namespace rasterd {

struct ServerOptions {
  std::string host;  // a numeric address
  int port = 0;
  std::span<const Route> routes;
  AccessRules access;
  StateOptions state;
  RunnerOptions runners;   // its threads are also those that one request may use
  int renders = 1;         // at a time
  size_t queue_limit = 0;  // requests that may wait for one of those places; likewise single jobs
  size_t batch_limit = 0;  // jobs of batches that may wait
  size_t connection_limit = 0;
  uint64_t body_limit = 0;    // bytes in one request
  uint64_t bodies_limit = 0;  // bytes in all the requests that are held
  Seconds timeout{};          // from a request's last byte to its answer
  Seconds idle_timeout{};     // for all of a request's headers, and for each later step
  Seconds grace{};            // from SIGTERM until work is stopped
};

// What the handlers share. Each member is thread-safe.
struct Service {
  // Throws Error.
  explicit Service(const ServerOptions& server_options);

  // Logs and counts an answer. `route` is its pattern, or empty if there was none.
  void RecordAnswer(const HttpRequest& request, std::string_view route, const std::string& id,
                    const HttpResponse& response, Seconds time);

  const ServerOptions& options;
  const std::string build;  // a hash of the program
  std::atomic<bool> closing = false;
  ServiceState state;
  TaskThreads renders;
  TaskThreads storage;
  TaskThreads probes;
};

}  // namespace rasterd
