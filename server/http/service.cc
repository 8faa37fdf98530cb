#include "server/http/service.h"

#include <cmath>

#include "host/files/read_file.h"
#include "server/store/digest.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

constexpr int kStorageThreads = 16;
constexpr int kProbeThreads = 4;

constexpr Metrics::Family kRequests = {"rasterd_requests_total", Metrics::Type::kCounter,
                                       "Answers, by route and status."};
constexpr Metrics::Family kRequestTime = {"rasterd_request_seconds", Metrics::Type::kHistogram,
                                          "From a request's headers to the start of its answer."};

}  // namespace

Service::Service(const ServerOptions& server_options)
    : options(server_options),
      build(Digest().Add(ReadFile("/proc/self/exe").bytes).Hex()),
      state(options.state, Role::kOwner),
      renders(options.renders, options.runners.threads, options.queue_limit),
      // Each connection has at most one task, so none is refused.
      storage(kStorageThreads, 1, UINT32_MAX),
      probes(kProbeThreads, 1, UINT32_MAX) {}

void Service::RecordAnswer(const HttpRequest& request, std::string_view route,
                           const std::string& id, const HttpResponse& response, Seconds time) {
  const std::string labels = Label("route", route);
  state.metrics.Record(kRequests, labels + "," + Label("status", std::to_string(response.status)));
  state.metrics.Record(kRequestTime, labels, time.count());
  // Never the query or a header, where a client may have put a secret.
  std::vector<LogField> fields = {{"request_id", id},
                                  {"method", request.method},
                                  {"path", request.path},
                                  {"status", 1.0 * response.status},
                                  {"ms", std::round(time.count() * 1e4) / 10},
                                  {"bytes", static_cast<double>(response.BodySize())}};
  for (const auto& [name, value] : response.headers) {
    if (name == "Location") fields.push_back({"location", value});
  }
  const bool is_ours =
      response.status >= 500 && response.error && response.error->kind == ErrorKind::kSystem;
  if (response.error) {
    state.CountError(*response.error);
    fields.push_back({"code", response.error->code});
    if (is_ours) fields.push_back({"detail", response.error->what()});
  }
  Log(is_ours ? LogLevel::kError : LogLevel::kInfo, "Answered", fields);
}

}  // namespace rasterd
