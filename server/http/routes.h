#pragma once
#include <stop_token>
#include <string_view>

#include "server/http/message.h"

namespace rasterd {

struct Route {
  enum class Thread {
    kIo,      // must answer at once
    kRender,  // waits for a render thread, and runs in an arena of its own
  };

  std::string_view method;  // a GET route also answers HEAD
  std::string_view path;
  Thread thread;
  // May throw. `stop` is requested when the client leaves or the time is up.
  HttpResponse (*handle)(const HttpRequest& request, const std::stop_token& stop);
};

// Either a route, or the answer that refuses the request.
struct Routing {
  const Route* route = nullptr;
  HttpResponse refusal;
};

// Decides from the headers alone, so that a refused body need not be sent.
Routing FindRoute(const HttpRequest& request);

// Runs the handler, and turns whatever it throws into a problem answer.
HttpResponse Handle(const Route& route, const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
