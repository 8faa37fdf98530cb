#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <cmath>
#include <memory>

#include "core/base/descriptor.h"
#include "server/cli/commands.h"
#include "server/system/console.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// The whole answer to GET /readyz; empty, with errno set, if there is none in time. It uses a plain
// socket, because Beast's client would add a slow file to the build for one fixed request.
std::string AskReady(const addrinfo& address, double seconds) {
  const Descriptor stream(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience = {static_cast<time_t>(seconds),
                            static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6)};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(stream.Number(), SOL_SOCKET, option, &patience, sizeof patience);
  }
  if (connect(stream.Number(), address.ai_addr, address.ai_addrlen) != 0 ||
      !WriteAll(stream.Number(), AsBytes("GET /readyz HTTP/1.0\r\n\r\n"))) {
    return "";
  }
  std::array<char, 4096> answer = {};
  errno = ECONNRESET;
  const ssize_t count = recv(stream.Number(), answer.data(), answer.size(), MSG_WAITALL);
  return {answer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

ExitStatus Run(const Arguments& arguments) {
  std::string host = arguments.Text("host");
  if (host == "0.0.0.0" || host == "localhost") host = "127.0.0.1";
  if (host == "::") host = "::1";
  const std::string port = std::to_string(arguments.Integer("port", 1, 65535));
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) {
    throw arguments.Wrong("host", "an IP address, such as 127.0.0.1");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);

  const std::string answer = AskReady(*address, arguments.Seconds("wait"));
  const int reason = errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno;
  std::string_view body = answer;
  const std::string_view head = TakeUntil(body, "\r\n\r\n");
  if (!head.starts_with("HTTP/1.0 200")) {
    throw Error(ErrorKind::kSystem, "not_ready",
                fmt::format("The service at {} port {} is not ready: {}", host, port,
                            answer.empty() ? std::generic_category().message(reason) + "."
                                           : std::string(TakeUntil(body, "\n"))));
  }
  PrintResult(arguments.Has("json") ? "{\"status\": \"ok\"}\n" : "ok\n");
  return kExitDone;
}

}  // namespace

Command HealthCommand() {
  return {"health",
          {},
          "Ask a running service whether it is ready",
          "Exits with 0 if GET /readyz answers 200, and else with 3. It reads RASTERD_HOST and\n"
          "RASTERD_PORT, so in the service's container it needs no options.\n",
          {{"host", "ADDRESS", "The service's address", "127.0.0.1"},
           {"port", "N", "Its port", "8080"},
           {"wait", "SECONDS", "The longest to wait for its answer", "5"}},
          Run,
          /*is_service=*/true};
}

}  // namespace rasterd
