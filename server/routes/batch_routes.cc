#include "server/routes/batch_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/memory/borrow.h"
#include "proto/json/document.h"
#include "proto/json/text.h"
#include "server/http/preconditions.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/routes/job_groups.h"
#include "server/routes/result_zips.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr size_t kMostModels = 100'000;

std::vector<std::string> ModelsOf(const Value& body, size_t most) {
  const std::optional<Value> list = body.Member("models");
  if (!list || list->Size() == 0) {
    throw Error(ErrorKind::kInvalid, "no_model",
                R"(A batch needs "models", a list of at least one asset id or path.)", "/models");
  }
  if (list->Size() > most) {
    throw Error(ErrorKind::kTooLarge, "batch_too_large",
                fmt::format("A batch may have {} models. Split it.", most), "/models");
  }
  std::vector<std::string> models;
  for (size_t i = 0; i < list->Size(); ++i) {
    models.push_back((*list)[i].AsText().value_or(""));
    if (models.back().empty() || models.back().size() > kLongestModelName) {
      throw(*list)[i].NotA(fmt::format(
          "an id from POST /v1/assets, or a path in an --asset-root, of at most {} bytes",
          kLongestModelName));
    }
  }
  return models;
}

BatchRecord RequireBatch(const HttpRequest& request, const std::string& id) {
  const std::optional<BatchRecord> batch = request.service->state.backend.Records().FindBatch(id);
  if (!batch) throw NoSuchGroup("batch", id);
  return *batch;
}

HttpResponse Describe(const std::string& id, const BatchRecord& batch) {
  Json counts;
  for (size_t i = 0; i < kStatusNames.size(); ++i) counts[kStatusNames[i]] = batch.counts[i];
  const bool cancelled = batch.counts[static_cast<size_t>(JobStatus::kCancelled)] != 0;
  const JobStatus status = batch.counts[0] == batch.size ? JobStatus::kQueued
                           : !HaveEnded(batch.counts)    ? JobStatus::kRunning
                           : cancelled                   ? JobStatus::kCancelled
                                                         : JobStatus::kDone;
  return JsonResponse(JsonText(
      {{"id", id}, {"status", NameOf(status)}, {"total", batch.size}, {"counts", counts}}));
}

Submission ReadBatch(const HttpRequest& request, std::vector<std::string>& models) {
  Submission input;
  const SharedBytes text = Borrow(request.body);
  const Document document(AsText(text.view));
  const Value body = document.Root();
  if (!body.IsObject()) throw body.NotA(R"({"scene": {...}, "models": [ASSET_ID_OR_PATH, ...]})");
  for (const std::string_view key : body.MemberKeys()) {
    if (key == "scene" || key == "models") continue;
    throw Error(ErrorKind::kInvalid, "unknown_key",
                fmt::format(R"(A batch has the keys "scene" and "models", not {}.)", Excerpt(key)),
                PointerStep(key));
  }
  models = ModelsOf(body, std::min(kMostModels, request.service->options.batch_limit));
  if (const std::optional<Value> scene = body.Member("scene")) input.scene = OwnText(scene->Dump());
  input.model = models[0];
  for (const auto& [key, value] : request.query) input.settings.push_back({key, value});
  return input;
}

}  // namespace

HttpResponse HandleSubmitBatch(const HttpRequest& request) {
  const std::string id =
      SubmitGroup(request, [&](auto& models) { return ReadBatch(request, models); });
  HttpResponse response = Describe(id, RequireBatch(request, id));
  response.status = 202;
  response.headers.emplace_back("Location", "/v1/batches/" + id);
  return response;
}

HttpResponse HandleGetBatch(const HttpRequest& request) {
  const Seconds wait = WaitOf(request);
  const BatchRecord batch = RequireBatch(request, request.parameters[0]);
  HttpResponse response = Describe(request.parameters[0], batch);
  if (!HaveEnded(batch.counts)) response.wait = wait;
  return response;
}

HttpResponse HandleDeleteBatch(const HttpRequest& request) {
  const Backend& backend = request.service->state.backend;
  const std::string& id = request.parameters[0];
  RequireBatch(request, id);
  CheckMayDelete(request);
  if (backend.Cancel(id)) return Describe(id, RequireBatch(request, id));
  backend.Remove(backend.Records().Forget(id));
  return {204};
}

HttpResponse HandleGetBatchOutputs(const HttpRequest& request) {
  const Seconds wait = WaitOf(request);
  const std::string& id = request.parameters[0];
  const BatchRecord batch = RequireBatch(request, id);
  if (!HaveEnded(batch.counts)) {
    return NotEnded(
        fmt::format("{} of the batch's jobs have not ended.", batch.counts[0] + batch.counts[1]),
        wait);
  }
  return ZipOfBatch(request.service->state, id, batch.size);
}

}  // namespace rasterd
