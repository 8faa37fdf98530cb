#include "server/http/routing.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "host/files/errors.h"
#include "server/http/preconditions.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

bool Matches(std::string_view pattern, std::string_view path,
             std::vector<std::string>& parameters) {
  parameters.clear();
  for (;;) {
    const std::string_view literal = TakeUntil(pattern, "{");
    if (!path.starts_with(literal)) return false;
    path.remove_prefix(literal.size());
    if (pattern.empty()) return path.empty();
    const bool takes_rest = TakeUntil(pattern, "}").ends_with("...");
    const std::string_view value = takes_rest ? path : path.substr(0, path.find('/'));
    if (value.empty() && !takes_rest) return false;
    parameters.emplace_back(value);
    path.remove_prefix(value.size());
  }
}

void CheckEncoding(const HttpRequest& request) {
  const std::string encoding = LowerCase(request.Header("content-encoding"));
  if (encoding.empty() || encoding == "identity") return;
  throw Refuse(Refusal::kEncodedBody,
               fmt::format("Content-Encoding \"{}\" is not read. Send the body as it is, or a zip.",
                           encoding));
}

// Null if there is none; `allowed` then lists the methods that the path takes.
const Route* Match(HttpRequest& request, std::string& allowed) {
  for (const Route& route : request.service->options.routes) {
    if (!Matches(route.path, request.path, request.parameters)) continue;
    const bool is_get = route.method == "GET";
    if (route.method == request.method || (is_get && request.method == "HEAD")) return &route;
    allowed +=
        fmt::format("{}{}", allowed.empty() ? "" : ", ", is_get ? "GET, HEAD" : route.method);
  }
  return nullptr;
}

}  // namespace

Routing FindRoute(HttpRequest& request) {
  std::string allowed;
  const Route* route = Match(request, allowed);
  try {
    const AccessRules& rules = request.service->options.access;
    CheckOrigin(request, rules);
    if (route == nullptr || route->access == Route::Access::kToken) CheckToken(request, rules);
    CheckEncoding(request);
    if (request.service->options.runners.kind == ProcessKind::kWorker &&
        request.path != "/healthz" && request.path != "/readyz" && request.path != "/metrics") {
      throw Refuse(Refusal::kNotFound,
                   "This is a worker, which has only /healthz, /readyz and /metrics. Ask a front "
                   "end: `rasterd serve`.");
    }
    if (request.service->closing && request.method == "POST") throw ShuttingDown();
    if (route != nullptr) return {route};
    if (allowed.empty()) {
      throw Refuse(Refusal::kNotFound,
                   fmt::format("There is nothing at {}. Renders go to POST /v1/render, and "
                               "/openapi.json lists every route.",
                               request.path));
    }
  } catch (const Error& error) {
    return {nullptr, ProblemResponse(error)};
  }
  HttpResponse refusal = ProblemResponse(
      Refuse(Refusal::kWrongMethod,
             fmt::format("{} takes {}, not {}.", request.path, allowed, request.method)));
  refusal.headers.emplace_back("Allow", allowed);
  return {nullptr, std::move(refusal)};
}

HttpResponse Handle(const Route& route, const HttpRequest& request, const std::stop_token& stop) {
  try {
    const WorkScope scope({stop});
    ThrowIfStopped();
    if (route.method == "GET") return ApplyConditions(request, route.handle(request));
    // Nothing that takes a POST has a tag itself. What takes a DELETE checks its own.
    if (route.method == "POST") CheckIfMatch(request, "");
    return route.handle(request);
  } catch (const std::exception&) {
    return ProblemResponse(CurrentError());
  }
}

}  // namespace rasterd
