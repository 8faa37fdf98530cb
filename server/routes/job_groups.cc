#include "server/routes/job_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "core/base/parsing.h"
#include "core/import/import.h"
#include "host/files/disk_source.h"
#include "host/files/errors.h"
#include "host/memory/borrow.h"
#include "host/memory/estimate.h"
#include "proto/json/value.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/store/digest.h"

namespace rasterd {
namespace {

constexpr size_t kLongestKey = 255;
constexpr double kLongestWait = 3600;

JobGroup GroupFor(const HttpRequest& request, const Submission& input,
                  std::vector<std::string> models) {
  const SharedBytes text = input.scene.IsMapped() ? Borrow(input.scene) : SharedBytes();
  const Request scene = input.Parse();
  const MemoryShortage frame = request.service->state.memory.Shortage(EstimateToDraw(scene).least);
  if (!frame.CanEverFit()) throw ErrorOf(frame);

  Digest digest;
  digest.AddField(input.Fingerprint(input.FilesFingerprint()));
  for (const std::string& model : models) digest.AddField(model);
  return {.models = std::move(models),
          .assets = AssetsOf(scene),
          .idempotency_key = std::string(request.Header("idempotency-key")),
          .fingerprint = digest.Hex(),
          .needs_gpu = scene.DependsOnDriver()};
}

// As the queue does for assets. A repeat gets its first answer, whatever became of the files.
void CheckPaths(ServiceState& state, const JobGroup& group) {
  if (std::ranges::all_of(group.models, IsAssetName)) return;
  const DiskSource roots(DiskSource::Reader::kClient, "", state.roots.Current());
  const auto missing = std::ranges::find_if(group.models, [&](const std::string& model) {
    return !IsAssetName(model) &&
           !roots.Find({Lookup::Kind::kNamedFile, "", SplitModelReference(model).path});
  });
  if (missing == group.models.end()) return;
  if (state.backend.Records().Submit(group, 0).verdict == Receipt::Verdict::kRepeated) return;
  throw Error(
      ErrorKind::kInvalid, "file_not_found",
      fmt::format("The model \"{}\" is neither an id from POST /v1/assets nor a file in the "
                  "service's --asset-root.",
                  *missing),
      fmt::format("/models/{}", missing - group.models.begin()));
}

}  // namespace

std::string SubmitGroup(const HttpRequest& request, const GroupReader& read) {
  if (request.Header("idempotency-key").size() > kLongestKey) {
    throw BadRequest(fmt::format("An Idempotency-Key may have {} characters.", kLongestKey));
  }
  Service& service = *request.service;
  Reservation reservation(service.state.memory, Reservation::Use::kRequest);
  JobGroup group;
  std::vector<SharedBytes> packed;
  reservation.Run(CurrentLimits().stop, [&] {
    std::vector<std::string> models;
    const Submission input = read(models);
    JobGroup checked = GroupFor(request, input, std::move(models));
    packed = input.Pack();
    group = std::move(checked);
  });
  CheckPaths(service.state, group);
  const bool is_batch = !group.models.empty();
  const size_t limit = is_batch ? service.options.batch_limit : service.options.queue_limit;
  const Receipt receipt = service.state.backend.Submit(std::move(group), packed, limit);
  switch (receipt.verdict) {
    case Receipt::Verdict::kKeyReused:
      throw Error(ErrorKind::kInvalid, "idempotency_key_reused",
                  fmt::format("This Idempotency-Key belongs to {}, which was a different request. "
                              "Use a new key for each.",
                              receipt.id));
    case Receipt::Verdict::kQueueFull:
      throw Refuse(Refusal::kBusy,
                   fmt::format("More than {} jobs would be waiting, the service's {}. Try again "
                               "soon.",
                               limit, is_batch ? "--batch-limit" : "--queue-limit"));
    case Receipt::Verdict::kAssetMissing:
      throw AssetNotFound(receipt.id);
    default:
      return receipt.id;
  }
}

Seconds WaitOf(const HttpRequest& request) {
  const std::string text = request.Query("wait").value_or("0");
  if (const std::optional<double> seconds = ParseNumber(TrimSpaces(text), 0.0, HUGE_VAL)) {
    return Seconds(std::min(*seconds, kLongestWait));
  }
  throw BadRequest(fmt::format("wait takes a number of seconds, not {}.", Excerpt(text)));
}

HttpResponse NotEnded(const std::string& state, Seconds wait) {
  const std::string remedy = wait > Seconds(0)
                                 ? fmt::format("The wait of {} s ran out. Ask again.", wait.count())
                                 : "Add ?wait=SECONDS.";
  HttpResponse refusal = ProblemResponse(Refuse(Refusal::kNotDone, state + " " + remedy));
  refusal.wait = wait;
  return refusal;
}

std::optional<JobOutputs> OutputsOf(ServiceState& state, const Job& job) {
  const std::optional<SharedBytes> manifest = state.backend.GetResult(job, Backend::kManifestName);
  if (!manifest) return std::nullopt;
  std::optional<JobOutputs> outputs;
  try {
    Reservation(state.memory, Reservation::Use::kRequest).Run(CurrentLimits().stop, [&] {
      const JsonTree<nlohmann::json> json(AsText(Borrow(*manifest).view), {});
      if (!json.root.contains("outputs")) return;
      outputs = JobOutputs{*manifest};
      for (const nlohmann::json& output : json.root["outputs"]) {
        outputs->names.push_back(output.at("name"));
      }
    });
  } catch (const JsonError&) {
    return std::nullopt;
  }
  return outputs;
}

Error ResultsLost(const Job& job) {
  return Refuse(Refusal::kResultsLost,
                fmt::format("The job {} was done, but its results are no longer in the store. Send "
                            "it again, without its Idempotency-Key.",
                            job.id));
}

Error JobFailed(const Job& job) {
  const nlohmann::json cause = nlohmann::json::parse(job.error);
  Error error =
      Refuse(Refusal::kJobFailed, fmt::format("The job failed with {}, so it has no outputs. {}",
                                              cause.value("code", ""), cause.value("detail", "")));
  error.pointer = cause.value("pointer", "");
  return error;
}

Error NoSuchGroup(std::string_view kind, const std::string& id) {
  return Refuse(Refusal::kNotFound,
                fmt::format("There is no {} {}. It may have been deleted, or have expired.", kind,
                            Excerpt(id)));
}

}  // namespace rasterd
