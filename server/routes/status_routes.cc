#include "server/routes/status_routes.h"

#include <filesystem>

#include "host/child/process.h"
#include "proto/request.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr Metrics::Type kGauge = Metrics::Type::kGauge;
constexpr Metrics::Family kQueueDepth = {"rasterd_queue_depth", kGauge,
                                         "Requests and jobs that wait for their turn."};
constexpr Metrics::Family kGpuQueueDepth = {"rasterd_gpu_queue_depth", kGauge,
                                            "Of the jobs that wait, those that need a GPU."};
constexpr Metrics::Family kQueueUp = {"rasterd_queue_up", kGauge,
                                      "0 while the queue cannot be read, and its figures are old."};
constexpr Metrics::Family kRunning = {"rasterd_running", kGauge,
                                      "Requests and jobs that are being rendered."};
constexpr Metrics::Family kStoreBytes = {"rasterd_store_bytes", kGauge,
                                         "Of the stored assets, inputs and results."};
constexpr Metrics::Family kCacheBytes = {"rasterd_cache_bytes", kGauge, "Of --cache-size in use."};
constexpr Metrics::Family kReservedBytes = {"rasterd_reserved_bytes", kGauge,
                                            "Of --memory-limit in use."};
constexpr Metrics::Family kResidentBytes = {"process_resident_memory_bytes", kGauge,
                                            "Resident memory size in bytes."};
constexpr Metrics::Family kOpenFiles = {"process_open_fds", kGauge,
                                        "Number of open file descriptors."};

}  // namespace

HttpResponse HandleHealth(const HttpRequest& /*request*/) {
  return JsonResponse(R"({"status":"ok"})");
}

HttpResponse HandleReady(const HttpRequest& request) {
  if (request.service->closing) throw ShuttingDown();
  request.service->state.backend.Probe();
  return HandleHealth(request);
}

HttpResponse HandleMetrics(const HttpRequest& request) {
  Service& service = *request.service;
  ServiceState& state = service.state;
  const auto set = [&](const Metrics::Family& family, uint64_t value, std::string_view lane = "") {
    state.metrics.Record(family, lane.empty() ? "" : Label("lane", lane),
                         static_cast<double>(value));
  };
  // A worker keeps no counts of the queue.
  if (service.options.runners.kind != ProcessKind::kWorker) {
    set(kQueueDepth, service.renders.Waiting(), "request");
    set(kRunning, service.renders.Running(), "request");
    try {
      const QueueTotals totals = state.backend.Records().Totals();
      for (const Lane lane : {Lane::kSingle, Lane::kBatch}) {
        const std::string_view name = lane == Lane::kSingle ? "job" : "batch";
        set(kQueueDepth, totals.Count(lane, JobStatus::kQueued), name);
        set(kRunning, totals.Count(lane, JobStatus::kRunning), name);
      }
      if (service.options.state.cluster) set(kGpuQueueDepth, totals.queued_for_gpu);
      set(kStoreBytes, totals.bytes);
      set(kQueueUp, 1);
    } catch (const Error&) {
      set(kQueueUp, 0);  // the other metrics matter most in an outage
    }
  }
  set(kCacheBytes, state.cache.UsedBytes());
  set(kReservedBytes, state.memory.Reserved());

  set(kResidentBytes, ResidentBytes());
  set(kOpenFiles, std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
  return {200, "text/plain; version=0.0.4; charset=utf-8", OwnText(state.metrics.Text())};
}

HttpResponse HandleOpenApi(const HttpRequest& /*request*/) {
  // The file refers to its neighbour, which a client of the service does not have.
  constexpr std::string_view kReference = R"({"$ref": "scene.schema.json"})";
  std::string text =
#include "embedded/openapi.json.inc"
      ;
  return JsonResponse(text.replace(text.find(kReference), kReference.size(), SceneSchema()));
}

HttpResponse HandleSchema(const HttpRequest& /*request*/) { return JsonResponse(SceneSchema()); }

}  // namespace rasterd
