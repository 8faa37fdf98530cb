#include <fmt/core.h>

#include <algorithm>

#include "server/cli/commands.h"
#include "server/http/access.h"
#include "server/http/server.h"
#include "server/system/console.h"
#include "server/system/resources.h"

namespace rasterd {
namespace {

ExitStatus Run(const Arguments& arguments) {
  ServerOptions options;
  options.host = arguments.Text("host") == "localhost" ? "127.0.0.1" : arguments.Text("host");
  if (!IsLoopbackAddress(options.host)) {
    throw arguments.Wrong("host", "a loopback address, such as 127.0.0.1 or ::1");
  }
  options.port = arguments.Integer("port", 0, 65535);
  options.threads = arguments.threads;
  // More than the threads, so that a small render need not wait for large ones to end.
  options.renders = arguments.Has("renders") ? arguments.Integer("renders", 1, 4096)
                                             : std::max(4, 2 * arguments.threads);
  options.queue_limit = arguments.Integer("queue-limit", 0, 1'000'000);
  options.body_limit = arguments.Mebibytes("body-limit");
  options.bodies_limit = std::max(options.body_limit, AvailableMemory() / 4);
  options.timeout = Seconds(arguments.Seconds("timeout"));
  options.idle_timeout = Seconds(arguments.Seconds("idle-timeout"));

  Serve(options, [&](const std::string& url, int port) {
    PrintResult(arguments.Has("json")
                    ? fmt::format("{{\"url\": \"{}\", \"port\": {}}}\n", url, port)
                    : fmt::format("Listening on {}\n", url));
  });
  return kExitDone;
}

}  // namespace

Command ServeCommand() {
  return {"serve",
          {},
          "Render over HTTP",
          "Each option with a value has a variable: RASTERD_QUEUE_LIMIT stands for --queue-limit.\n"
          "The address goes to standard output, and the log to standard error.\n\n"
          "Example:\n"
          "  rasterd serve &\n"
          "  curl --data-binary @bunny.obj 'localhost:8080/v1/render?size=256' -o bunny.png\n",
          {{"host", "ADDRESS", "The loopback address to listen on", "127.0.0.1"},
           {"port", "N", "The port; 0 picks a free one", "8080"},
           {"renders", "N", "Renders at a time (default: twice the threads, at least 4)"},
           {"queue-limit", "N", "Requests that may wait for their turn", "256"},
           {"body-limit", "MIB", "The largest request body", "2048"},
           {"timeout", "SECONDS", "The longest a render may wait and run", "300"},
           {"idle-timeout", "SECONDS", "The longest a client may stay silent", "60"}},
          Run,
          /*is_service=*/true};
}

}  // namespace rasterd
