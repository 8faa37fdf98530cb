#include "server/http/routing.h"

#include <fmt/core.h>

#include <array>

#include "core/base/text.h"
#include "host/files/errors.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/routes/asset_routes.h"
#include "server/routes/batch_routes.h"
#include "server/routes/compare_route.h"
#include "server/routes/explain_route.h"
#include "server/routes/inspect_route.h"
#include "server/routes/job_routes.h"
#include "server/routes/playground_route.h"
#include "server/routes/render_route.h"
#include "server/routes/status_routes.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr std::array kRoutes = {
    Route{"POST", "/v1/render", Route::Thread::kRender, HandleRender},
    Route{"POST", "/v1/inspect", Route::Thread::kRender, HandleInspect},
    Route{"POST", "/v1/explain", Route::Thread::kRender, HandleExplain},
    Route{"POST", "/v1/compare", Route::Thread::kRender, HandleCompare},
    Route{"POST", "/v1/assets", Route::Thread::kStorage, HandlePutAsset},
    Route{"GET", "/v1/assets/{id}", Route::Thread::kStorage, HandleGetAsset},
    Route{"DELETE", "/v1/assets/{id}", Route::Thread::kStorage, HandleDeleteAsset},
    Route{"POST", "/v1/jobs", Route::Thread::kStorage, HandleSubmitJob},
    Route{"GET", "/v1/jobs", Route::Thread::kStorage, HandleListJobs},
    Route{"GET", "/v1/jobs/{id}", Route::Thread::kStorage, HandleGetJob},
    Route{"DELETE", "/v1/jobs/{id}", Route::Thread::kStorage, HandleDeleteJob},
    Route{"GET", "/v1/jobs/{id}/outputs/{name...}", Route::Thread::kStorage, HandleGetOutput},
    Route{"POST", "/v1/batches", Route::Thread::kStorage, HandleSubmitBatch},
    Route{"GET", "/v1/batches/{id}", Route::Thread::kStorage, HandleGetBatch},
    Route{"DELETE", "/v1/batches/{id}", Route::Thread::kStorage, HandleDeleteBatch},
    Route{"GET", "/v1/batches/{id}/outputs.zip", Route::Thread::kStorage, HandleGetBatchOutputs},
    Route{"GET", "/metrics", Route::Thread::kStorage, HandleMetrics},
    Route{"GET", "/openapi.json", Route::Thread::kIo, HandleOpenApi},
    Route{"GET", "/readyz", Route::Thread::kStorage, HandleReady, Route::Access::kOpen},
    Route{"GET", "/v1/schema", Route::Thread::kIo, HandleSchema},
    Route{"GET", "/healthz", Route::Thread::kIo, HandleHealth, Route::Access::kOpen},
    Route{"GET", "/", Route::Thread::kIo, HandlePlayground, Route::Access::kOpen},
    Route{"GET", "/playground/{name}", Route::Thread::kIo, HandlePlayground, Route::Access::kOpen},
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

// Null if there is none; `allowed` then lists the methods that the path takes.
const Route* Match(HttpRequest& request, std::string& allowed) {
  for (const Route& route : kRoutes) {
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
    ThrowIfStopped(stop);
    return route.handle(request, stop);
  } catch (const MemoryShortage& shortage) {
    return ProblemResponse(shortage.AsError());
  } catch (const std::exception&) {
    return ProblemResponse(CurrentError());
  }
}

}  // namespace rasterd
