#pragma once
#include <stop_token>
#include <string_view>

#include "server/http/message.h"

namespace rasterd {

struct Route {
  enum class Thread {
    kIo,       // must answer at once
    kStorage,  // may wait for the queue and the store
    kProbe,    // likewise, but not behind other requests that do
    kRender,   // waits for a render thread, and runs in an arena of its own
  };
  enum class Access { kToken, kOpen };

  std::string_view method;  // a GET route also answers HEAD
  // "{name}" stands for one segment, and a final "{name...}" for the rest, which may be empty.
  std::string_view path;
  Thread thread;
  // May throw. Its WorkLimits say to stop when the client leaves or the time is up.
  HttpResponse (*handle)(const HttpRequest& request);
  Access access = Access::kToken;
};

// Either a route, or the answer that refuses the request.
struct Routing {
  const Route* route = nullptr;
  HttpResponse refusal;
};

// Decides from the headers alone, so that a refused body need not be sent. Sets the request's
// parameters.
Routing FindRoute(HttpRequest& request);

// Runs the handler, and turns whatever it throws into a problem answer.
HttpResponse Handle(const Route& route, const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
