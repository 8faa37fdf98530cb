#include "server/routes/batch_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "host/memory/borrow.h"
#include "proto/json/document.h"
#include "proto/json/text.h"
#include "proto/report/manifest.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/http/zip_writer.h"
#include "server/routes/job_groups.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr size_t kMostModels = 100'000;

std::vector<std::string> ModelsOf(const Value& body, size_t most) {
  const std::optional<Value> list = body.Member("models");
  if (!list || list->Size() == 0) {
    throw Error(ErrorKind::kInvalid, "no_model",
                R"(A batch needs "models", a list of at least one asset id.)", "/models");
  }
  if (list->Size() > most) {
    throw Error(ErrorKind::kTooLarge, "batch_too_large",
                fmt::format("A batch may have {} models. Split it.", most), "/models");
  }
  std::vector<std::string> models;
  for (size_t i = 0; i < list->Size(); ++i) {
    models.push_back((*list)[i].AsText().value_or(""));
    if (!IsAssetName(models.back()) || models.back().size() > kLongestModelName) {
      throw(*list)[i].NotA("an id from POST /v1/assets");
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

// Makes the archive one file at a time.
class BatchArchive {
 public:
  BatchArchive(ServiceState& state, std::string id, uint64_t size)
      : state_(state), id_(std::move(id)), size_(size) {}

  std::optional<SharedBytes> operator()() {
    while (pieces_.empty() && next_job_ <= size_) {
      try {
        Advance();
      } catch (const Error& error) {
        if (error.code != kResultsLostCode) throw;
        AddLoss(error);
      }
      std::ranges::move(zip_.Take(), std::back_inserter(pieces_));
    }
    if (pieces_.empty()) return std::nullopt;
    SharedBytes piece = std::move(pieces_.front());
    pieces_.pop_front();
    return piece;
  }

 private:
  void Advance() {
    if (!names_.empty()) {
      const std::optional<SharedBytes> bytes = state_.backend.GetResult(job_, names_.front());
      if (!bytes) throw ResultsLost(job_);
      Add(names_.front(), *bytes);
      names_.pop_front();
    } else if (next_job_++ == size_) {
      // Else some jobs may have been passed over because the whole batch was being removed.
      if (!state_.backend.Records().FindBatch(id_)) throw NoSuchGroup("batch", id_);
      zip_.Finish();
    } else {
      job_ = state_.backend.Records().FindJob(MemberId(id_, next_job_ - 1)).value_or(Job());
      if (job_.status == JobStatus::kFailed) AddError(job_.error);
      if (job_.status != JobStatus::kDone) return;
      const std::optional<std::vector<std::string>> names = OutputsOf(state_, job_);
      if (!names) throw ResultsLost(job_);
      names_.assign(names->begin(), names->end());
    }
  }

  void Add(const std::string& name, const SharedBytes& bytes) {
    zip_.Add(fmt::format("{}/{}", next_job_ - 1, name), bytes);
  }

  void AddError(const std::string& json) { Add("error.json", OwnText(json + "\n")); }

  // The status line has gone out, and the other jobs' results are still worth having.
  void AddLoss(const Error& loss) {
    names_.clear();
    AddError(ErrorJson(loss));
  }

  ServiceState& state_;
  std::string id_;
  uint64_t size_;
  uint64_t next_job_ = 0;
  Job job_;
  std::deque<std::string> names_;  // of its outputs that are still to come
  ZipWriter zip_;
  std::deque<SharedBytes> pieces_;
};

Submission ReadBatch(const HttpRequest& request, std::vector<std::string>& models) {
  Submission input;
  const SharedBytes text = Borrow(request.body);
  const Document document(AsText(text.view));
  const Value body = document.Root();
  if (!body.IsObject()) throw body.NotA(R"({"scene": {...}, "models": [ASSET_ID, ...]})");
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
  return {.content_type = "application/zip",
          .stream = BatchArchive(request.service->state, id, batch.size)};
}

}  // namespace rasterd
