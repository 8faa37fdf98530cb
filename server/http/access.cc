#include "server/http/access.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <nettle/memops.h>

#include <algorithm>

#include "core/base/text.h"
#include "proto/sha256.h"
#include "server/http/problem.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// Any port passes, because a tunnel may bring requests from another.
bool IsAllowedHost(std::string host, const AccessRules& rules) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string::npos && host[colon] == ':') host.resize(colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return host == "localhost" || IsLoopbackAddress(host) ||
         std::ranges::count(rules.allowed_hosts, host) != 0;
}

}  // namespace

bool IsLoopbackAddress(const std::string& address) {
  in_addr v4 = {};
  in6_addr v6 = {};
  if (inet_pton(AF_INET, address.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  return inet_pton(AF_INET6, address.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

void CheckOrigin(const HttpRequest& request, const AccessRules& rules) {
  const std::string host = LowerCase(request.Header("host"));
  // Browsers always send one; HTTP/1.0 health checks do not.
  if (rules.on_loopback && request.headers.contains("host") && !IsAllowedHost(host, rules)) {
    throw Refuse(Refusal::kForeignHost,
                 fmt::format("The Host \"{}\" is not this machine. Use localhost or 127.0.0.1, or "
                             "name it with --allow-host.",
                             host));
  }
  // No page has the token unless its user gave it, and a proxy may have rewritten Host.
  if (!rules.on_loopback && !rules.token.empty()) return;
  const std::string origin = LowerCase(request.Header("origin"));
  if (request.headers.contains("origin") && origin != "http://" + host &&
      origin != "https://" + host) {
    throw Refuse(
        Refusal::kForeignOrigin,
        fmt::format("Pages from \"{}\" may not use this service. Call it from a program.", origin));
  }
}

void CheckToken(const HttpRequest& request, const AccessRules& rules) {
  if (rules.token.empty()) return;
  std::string_view given = request.Header("authorization");
  if (LowerCase(TakeUntil(given, " ")) != "bearer") {
    throw Refuse(Refusal::kUnauthorized,
                 "This service needs its token. Send the header Authorization: Bearer TOKEN.");
  }
  // Hashes, so that the time tells nothing of the token, not even its length.
  const std::string expected = Sha256Hex(AsBytes(rules.token));
  const std::string found = Sha256Hex(AsBytes(TrimSpaces(given)));
  if (memeql_sec(expected.data(), found.data(), expected.size()) == 0) {
    throw Refuse(Refusal::kUnauthorized, "The token is wrong. Send the service's --token.");
  }
}

}  // namespace rasterd
