#pragma once
#include <functional>
#include <string>

#include "server/http/service.h"

namespace rasterd {

// Serves until SIGTERM or SIGINT. Then it answers the requests that it has taken, and finishes or
// gives back the jobs that are running. Throws an Error if it cannot start.
void Serve(const ServerOptions& options,
           const std::function<void(const std::string& url, int port)>& on_listening);

}  // namespace rasterd
