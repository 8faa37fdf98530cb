#include "server/routes/result_zips.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "proto/json/text.h"
#include "proto/report/manifest.h"
#include "server/http/zip_writer.h"
#include "server/routes/job_groups.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

// `advance` adds a little to the zip each time, and returns false once all is in it.
HttpResponse StreamedZip(std::function<bool(ZipWriter&)> advance) {
  auto next = [advance = std::move(advance), zip = ZipWriter(), pieces = std::deque<SharedBytes>(),
               has_more = true]() mutable -> std::optional<SharedBytes> {
    while (pieces.empty() && has_more) {
      has_more = advance(zip);
      if (!has_more) zip.Finish();
      std::ranges::move(zip.Take(), std::back_inserter(pieces));
    }
    if (pieces.empty()) return std::nullopt;
    SharedBytes piece = std::move(pieces.front());
    pieces.pop_front();
    return piece;
  };
  return {.content_type = "application/zip", .stream = std::move(next)};
}

SharedBytes RequireResult(ServiceState& state, const Job& job, const std::string& name) {
  std::optional<SharedBytes> bytes = state.backend.GetResult(job, name);
  if (!bytes) throw ResultsLost(job);
  return std::move(*bytes);
}

JobOutputs RequireOutputs(ServiceState& state, const Job& job) {
  std::optional<JobOutputs> outputs = OutputsOf(state, job);
  if (!outputs) throw ResultsLost(job);
  return std::move(*outputs);
}

class BatchFiles {
 public:
  BatchFiles(ServiceState& state, std::string id, uint64_t size)
      : state_(state), id_(std::move(id)), size_(size) {}

  bool operator()(ZipWriter& zip) {
    if (!names_.empty()) {
      AddOutput(zip);
    } else if (next_job_ < size_) {
      job_ = state_.backend.Records().FindJob(MemberId(id_, next_job_++)).value_or(Job());
      StartJob(zip);
    } else {
      // Else some jobs may have been passed over because the whole batch was being removed.
      if (!state_.backend.Records().FindBatch(id_)) throw NoSuchGroup("batch", id_);
      return false;
    }
    return true;
  }

 private:
  void StartJob(ZipWriter& zip) {
    if (job_.status != JobStatus::kDone && job_.status != JobStatus::kFailed) return;
    std::optional<JobOutputs> outputs;
    const std::string error = job_.status == JobStatus::kFailed
                                  ? job_.error
                                  : LossIn([&] { outputs = RequireOutputs(state_, job_); });
    if (!outputs) return AddError(zip, error);
    AddWithModel(zip, Backend::kManifestName, outputs->manifest);
    names_.assign(outputs->names.begin(), outputs->names.end());
  }

  void AddOutput(ZipWriter& zip) {
    const std::string loss = LossIn(
        [&] { zip.Add(PathOf(names_.front()), RequireResult(state_, job_, names_.front())); });
    if (loss.empty()) return names_.pop_front();
    names_.clear();
    AddError(zip, loss);
  }

  // The error as JSON, if `read` finds the job's results lost. The status line has gone out, and
  // the other jobs' results are still worth having.
  [[nodiscard]] std::string LossIn(const std::function<void()>& read) const {
    try {
      read();
      return "";
    } catch (const Error& error) {
      if (error.code != ResultsLost(job_).code) throw;
      return ErrorJson(error);
    }
  }

  // Puts the job's model before the members of a JSON object.
  void AddWithModel(ZipWriter& zip, const std::string& name, const SharedBytes& object) const {
    const std::vector<SharedBytes> pieces = {
        OwnText(fmt::format(R"({{"model":{},)", JsonString(job_.model))),
        object.Slice(1, object.view.size() - 1), OwnText("\n")};
    zip.AddJoined(PathOf(name), pieces);
  }

  void AddError(ZipWriter& zip, const std::string& json) const {
    AddWithModel(zip, "error.json", OwnText(json));
  }

  [[nodiscard]] std::string PathOf(const std::string& name) const {
    return fmt::format("{}/{}", next_job_ - 1, name);
  }

  ServiceState& state_;
  std::string id_;
  uint64_t size_;
  uint64_t next_job_ = 0;
  Job job_;
  std::deque<std::string> names_;  // of its outputs that are still to come
};

}  // namespace

HttpResponse ZipOfJob(ServiceState& state, const Job& job) {
  std::vector<std::string> names = RequireOutputs(state, job).names;
  // Once the status line has gone out, a loss can only cut the connection.
  for (const std::string& name : names) RequireResult(state, job, name);
  names.emplace_back(Backend::kManifestName);
  return StreamedZip(
      [&state, job, names = std::move(names), next = size_t{0}](ZipWriter& zip) mutable {
        zip.Add(names[next], RequireResult(state, job, names[next]));
        return ++next < names.size();
      });
}

HttpResponse ZipOfBatch(ServiceState& state, const std::string& id, uint64_t size) {
  return StreamedZip(BatchFiles(state, id, size));
}

}  // namespace rasterd
