#include "server/routes/job_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "host/memory/borrow.h"
#include "proto/json/text.h"
#include "proto/json/value.h"
#include "server/http/preconditions.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/routes/bodies.h"
#include "server/routes/job_groups.h"
#include "server/routes/pages.h"
#include "server/routes/result_zips.h"
#include "server/routes/within_limits.h"

namespace rasterd {
namespace {

// As in RFC 3339.
std::string Timestamp(Milliseconds moment) {
  const time_t seconds = moment.count() / 1000;
  tm fields = {};
  std::array<char, 32> text = {};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &fields));
  return fmt::format("{}.{:03}Z", text.data(), moment.count() % 1000);
}

Json Summary(const Job& job) {
  Json json = {{"id", job.id}, {"status", NameOf(job.status)}};
  if (!job.batch.empty()) json.update({{"batch", job.batch}, {"model", job.model}});
  json["created"] = Timestamp(job.created);
  if (HasEnded(job.status)) json["ended"] = Timestamp(job.ended);
  if (job.status == JobStatus::kFailed) json["error"] = Verbatim(job.error);
  return json;
}

Job RequireJob(const HttpRequest& request, const std::string& id) {
  std::optional<Job> job = request.service->state.backend.Records().FindJob(id);
  if (!job) throw NoSuchGroup("job", id);
  return std::move(*job);
}

// For a result that is not in the store, which is no loss if the job was just removed.
Error Lost(const HttpRequest& request, const Job& job) {
  return ResultsLost(RequireJob(request, job.id));
}

// For a job that is not done.
HttpResponse NoOutputs(const Job& job, Seconds wait) {
  if (job.status == JobStatus::kFailed) throw JobFailed(job);
  if (job.status == JobStatus::kCancelled) {
    throw Refuse(Refusal::kNotDone, "The job was cancelled, so it has no outputs. Send it again.");
  }
  return NotEnded(fmt::format("The job is still {}.", NameOf(job.status)), wait);
}

JobFilter FilterOf(const HttpRequest& request) {
  JobFilter filter = {.batch = request.Query("batch").value_or(""),
                      .cursor = request.Query("cursor").value_or(""),
                      .limit = PageSizeOf(request, {"status", "batch"})};
  if (const std::optional<std::string> status = request.Query("status")) {
    const auto* name = std::ranges::find(kStatusNames, LowerCase(*status));
    if (name == kStatusNames.end()) {
      throw BadRequest(fmt::format(
          "status takes queued, running, done, failed or cancelled, not {}.", Excerpt(*status)));
    }
    filter.status = static_cast<JobStatus>(name - kStatusNames.begin());
  }
  if (!filter.batch.empty() && !request.service->state.backend.Records().FindBatch(filter.batch)) {
    throw NoSuchGroup("batch", filter.batch);
  }
  return filter;
}

}  // namespace

HttpResponse HandleSubmitJob(const HttpRequest& request) {
  const std::string id = SubmitGroup(
      request, [&](auto& /*models*/) { return ReadSubmission(request, request.query); });
  HttpResponse response = JsonResponse(JsonText(Summary(RequireJob(request, id))), 202);
  response.headers.emplace_back("Location", "/v1/jobs/" + id);
  return response;
}

HttpResponse HandleListJobs(const HttpRequest& request) {
  const JobPage page = request.service->state.backend.Records().List(FilterOf(request));
  return AnswerWithinLimits(request, [&](Reservation& /*reservation*/) {
    Json jobs = Json::array();
    for (const Job& job : page.jobs) jobs.push_back(Summary(job));
    return JsonResponse(JsonText(
        {{"jobs", std::move(jobs)}, {"next", page.next.empty() ? Json() : Json(page.next)}}));
  });
}

HttpResponse HandleGetJob(const HttpRequest& request) {
  const Seconds wait = WaitOf(request);
  const Job job = RequireJob(request, request.parameters[0]);
  const Json json = Summary(job);
  if (job.status == JobStatus::kDone) {
    const auto manifest = request.service->state.backend.GetResult(job, Backend::kManifestName);
    if (!manifest) throw Lost(request, job);
    return AnswerWithinLimits(request, [&](Reservation& /*reservation*/) {
      const SharedBytes text = Borrow(*manifest);
      Json whole = json;
      whole["manifest"] = Verbatim(AsText(text.view));
      return JsonResponse(JsonText(whole));
    });
  }
  HttpResponse response = JsonResponse(JsonText(json));
  if (!HasEnded(job.status)) response.wait = wait;
  return response;
}

HttpResponse HandleDeleteJob(const HttpRequest& request) {
  const Backend& backend = request.service->state.backend;
  const std::string id = RequireJob(request, request.parameters[0]).id;
  CheckMayDelete(request);
  if (backend.Cancel(id)) return JsonResponse(JsonText(Summary(RequireJob(request, id))));
  backend.Remove(backend.Records().Forget(id));
  return {204};
}

HttpResponse HandleGetJobOutputs(const HttpRequest& request) {
  const Seconds wait = WaitOf(request);
  const Job job = RequireJob(request, request.parameters[0]);
  return job.status == JobStatus::kDone ? ZipOfJob(request.service->state, job)
                                        : NoOutputs(job, wait);
}

HttpResponse HandleGetOutput(const HttpRequest& request) {
  const Seconds wait = WaitOf(request);
  const Job job = RequireJob(request, request.parameters[0]);
  const std::string& name = request.parameters[1];
  if (job.status != JobStatus::kDone) return NoOutputs(job, wait);
  const Backend& backend = request.service->state.backend;
  std::string sha256;
  std::optional<SharedBytes> bytes = backend.GetResult(job, name, &sha256);
  if (!bytes) {
    const std::optional<JobOutputs> outputs = OutputsOf(request.service->state, job);
    if (!outputs || std::ranges::count(outputs->names, name) != 0) throw Lost(request, job);
    throw Refuse(Refusal::kNotFound,
                 fmt::format("The job has no output {}. Its manifest lists them.", Excerpt(name)));
  }
  const std::string tag = '"' + sha256 + '"';
  if (ClientHolds(request, tag)) return {304, "", {}, {{"ETag", tag}}};
  return {200, MediaTypeOfOutput(name), std::move(*bytes), {{"ETag", tag}}};
}

}  // namespace rasterd
