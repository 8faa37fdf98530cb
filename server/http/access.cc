#include "server/http/access.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "core/import/text.h"
#include "server/http/problem.h"

namespace rasterd {
namespace {

// Any port passes, because a tunnel may bring requests from another.
bool IsLoopbackHost(std::string host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string::npos && host[colon] == ':') host.resize(colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return host == "localhost" || IsLoopbackAddress(host);
}

}  // namespace

bool IsLoopbackAddress(const std::string& address) {
  in_addr v4 = {};
  in6_addr v6 = {};
  if (inet_pton(AF_INET, address.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  return inet_pton(AF_INET6, address.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

void CheckAccess(const HttpRequest& request) {
  const std::string host = LowerCase(request.Header("host"));
  // Browsers always send one; HTTP/1.0 health checks do not.
  if (request.headers.contains("host") && !IsLoopbackHost(host)) {
    throw Refuse(
        Refusal::kForeignHost,
        fmt::format("The Host \"{}\" is not this machine. Use localhost or 127.0.0.1.", host));
  }
  const std::string origin = LowerCase(request.Header("origin"));
  if (request.headers.contains("origin") && origin != "http://" + host) {
    throw Refuse(
        Refusal::kForeignOrigin,
        fmt::format("Pages from \"{}\" may not use this service. Call it from a program.", origin));
  }
}

}  // namespace rasterd
