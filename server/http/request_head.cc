#include "server/http/request_head.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "server/http/problem.h"

namespace rasterd {
namespace {

// Removes the scheme and the authority from a target in absolute form, and returns the authority.
std::optional<std::string_view> TakeAuthority(std::string_view& target) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!IsKeyword(target.substr(0, scheme.size()), scheme)) continue;
    target.remove_prefix(scheme.size());
    const std::string_view authority = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(authority.size());
    return authority;
  }
  return std::nullopt;
}

bool IsNameCharacter(char c) {
  return IsDigit(c) || (LowerCase(c) >= 'a' && LowerCase(c) <= 'z') ||
         std::string_view("-._~%!$&'()*+,;=").find(c) != std::string_view::npos;
}

// With an optional port, as in RFC 3986. The joined values of two headers are none.
bool IsHost(std::string_view text) {
  const bool is_bracketed = text.starts_with('[');
  const size_t end = text.find(is_bracketed ? ']' : ':');
  if (is_bracketed && end == std::string_view::npos) return false;
  const std::string_view name = is_bracketed ? text.substr(1, end - 1) : text.substr(0, end);
  const std::string_view port = text.substr(name.size() + (is_bracketed ? 2 : 0));
  return std::ranges::all_of(name, [](char c) { return c == ':' || IsNameCharacter(c); }) &&
         (port.empty() || (port[0] == ':' && std::ranges::all_of(port.substr(1), IsDigit)));
}

void CheckFraming(const HttpRequest& request, unsigned version) {
  if (!std::ranges::all_of(request.Header("content-length"), IsDigit)) {
    throw BadRequest("The request has more than one Content-Length. Send one.");
  }
  if (!request.headers.contains("transfer-encoding")) return;
  if (version < 11) throw BadRequest("HTTP/1.0 has no Transfer-Encoding. Send a Content-Length.");
  if (request.headers.contains("content-length")) {
    throw BadRequest("The request has both Content-Length and Transfer-Encoding. Send one.");
  }
  const std::string codings = LowerCase(request.Header("transfer-encoding"));
  if (codings == "chunked") return;
  const std::string detail = fmt::format(
      "Transfer-Encoding {} is not read. Send the body as it is, or only chunked.", Quote(codings));
  // If chunked comes last, and only there, the request is valid.
  const std::string_view last =
      TrimSpaces(std::string_view(codings).substr(codings.rfind(',') + 1));
  const bool is_valid = last == "chunked" && codings.find(last) == codings.rfind(last);
  throw is_valid ? Refuse(Refusal::kUnknownCoding, detail) : BadRequest(detail);
}

}  // namespace

void CheckHead(HttpRequest& request, std::string_view target, unsigned version) {
  CheckFraming(request, version);
  if (version >= 11 && !request.headers.contains("host")) {
    throw BadRequest("An HTTP/1.1 request needs a Host header. Send one.");
  }
  if (!IsHost(request.Header("host"))) {
    throw BadRequest(fmt::format("The Host {} is not one name or address. Send one Host header.",
                                 Quote(request.Header("host"))));
  }
  if (const std::optional<std::string_view> authority = TakeAuthority(target)) {
    // It is not quoted, as it may hold a password.
    if (authority->empty() || authority->starts_with(':') || !IsHost(*authority)) {
      throw BadRequest("The request's URL needs a host, with no user name before it.");
    }
    request.headers["host"] = *authority;
  } else if (!target.starts_with('/') && !(target == "*" && request.method == "OPTIONS")) {
    throw BadRequest("The request's target is neither a path from / nor an http URL.");
  }
}

std::string LocalPartOf(std::string_view target) {
  const bool lacks_path = TakeAuthority(target) && !target.starts_with('/');
  return (lacks_path ? "/" : "") + std::string(target);
}

}  // namespace rasterd
