#include "server/http/routes.h"

#include <fmt/core.h>

#include <array>

#include "core/import/text.h"
#include "proto/inspect.h"
#include "server/http/access.h"
#include "server/http/compare_route.h"
#include "server/http/explain_route.h"
#include "server/http/problem.h"
#include "server/http/render_route.h"
#include "server/http/submission.h"
#include "server/system/errors.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

HttpResponse HandleInspect(const HttpRequest& request, const std::stop_token& stop) {
  const Submission submission = ReadSubmission(request, request.query);
  return JsonResponse(Inspect(submission.request, submission.uploads, stop).json);
}

HttpResponse HandleHealth(const HttpRequest& /*request*/, const std::stop_token& /*stop*/) {
  return JsonResponse(R"({"status":"ok"})");
}

HttpResponse HandleSchema(const HttpRequest& /*request*/, const std::stop_token& /*stop*/) {
  return JsonResponse(SceneSchema());
}

constexpr std::array kRoutes = {
    Route{"POST", "/v1/render", Route::Thread::kRender, HandleRender},
    Route{"POST", "/v1/inspect", Route::Thread::kRender, HandleInspect},
    Route{"POST", "/v1/explain", Route::Thread::kRender, HandleExplain},
    Route{"POST", "/v1/compare", Route::Thread::kRender, HandleCompare},
    Route{"GET", "/v1/schema", Route::Thread::kIo, HandleSchema},
    Route{"GET", "/healthz", Route::Thread::kIo, HandleHealth, Route::Access::kOpen},
};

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

}  // namespace

Routing FindRoute(HttpRequest& request) {
  try {
    CheckAccess(request);
    CheckEncoding(request);
  } catch (const Error& error) {
    return {nullptr, ProblemResponse(error)};
  }

  std::string allowed;
  for (const Route& route : kRoutes) {
    if (!Matches(route.path, request.path, request.parameters)) continue;
    const bool is_get = route.method == "GET";
    if (route.method == request.method || (is_get && request.method == "HEAD")) return {&route};
    allowed +=
        fmt::format("{}{}", allowed.empty() ? "" : ", ", is_get ? "GET, HEAD" : route.method);
  }
  if (allowed.empty()) {
    std::string known;
    for (const Route& route : kRoutes) {
      known += fmt::format("{}{} {}", known.empty() ? "" : ", ", route.method, route.path);
    }
    return {nullptr,
            ProblemResponse(Refuse(
                Refusal::kNoRoute,
                fmt::format("There is nothing at {}. The routes are {}.", request.path, known)))};
  }
  HttpResponse refusal = ProblemResponse(
      Refuse(Refusal::kWrongMethod,
             fmt::format("{} takes {}, not {}.", request.path, allowed, request.method)));
  refusal.headers.emplace_back("Allow", allowed);
  return {nullptr, std::move(refusal)};
}

HttpResponse Handle(const Route& route, const HttpRequest& request, const std::stop_token& stop) {
  try {
    ThrowIfStopped(stop);
    return route.handle(request, stop);
  } catch (const std::exception&) {
    return ProblemResponse(CurrentError());
  }
}

}  // namespace rasterd
