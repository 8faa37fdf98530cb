#include "server/render/submission_run.h"

#include <fmt/core.h>

#include "core/base/parsing.h"
#include "core/import/zip/archive.h"
#include "host/memory/borrow.h"
#include "host/memory/estimate.h"
#include "server/gpu/client.h"
#include "server/render/asset_names.h"
#include "server/render/zipped_scene.h"

namespace rasterd {
namespace {

constexpr Metrics::Family kStageTime = {"rasterd_stage_seconds_total", Metrics::Type::kCounter,
                                        "Time that finished renders spent in each stage."};
constexpr Metrics::Family kRenders = {"rasterd_renders_total", Metrics::Type::kCounter,
                                      "Finished renders, of requests and of jobs."};

// A request's body has no file name, and curl's -d takes the line breaks and zero bytes out of it.
// JSON and XML lose nothing by that.
bool MayHaveLostLineBreaks(const ModelFile& file) {
  const std::string_view text = TrimSpaces(AsText(file.bytes.view));
  return file.path.find('.') == std::string::npos && !text.empty() && !text.starts_with('{') &&
         !text.starts_with('<') &&
         text.find_first_of(std::string_view("\n\r\0", 3)) == std::string_view::npos;
}

Model ImportUpload(const ModelFile& file) {
  try {
    return ImportModel(file);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid || !MayHaveLostLineBreaks(file)) throw;
    throw Error(error.kind, error.code,
                fmt::format("{} It has no line breaks: if curl's -d took them out, send it with "
                            "--data-binary.",
                            error.what()),
                error.pointer);
  }
}

// The pages of a mapped file are memory too, once they are read.
std::vector<SharedBytes> BorrowMapped(const Submission& submission) {
  std::vector<SharedBytes> mapped;
  if (submission.scene.IsMapped()) mapped.push_back(Borrow(submission.scene));
  for (const auto& [path, bytes] : submission.files) {
    if (bytes.IsMapped()) mapped.push_back(Borrow(bytes));
  }
  return mapped;
}

}  // namespace

SubmissionRun::SubmissionRun(RenderResources& resources, const Submission& submission,
                             Reservation& reservation)
    : CachedSource(files_, resources.cache),
      resources_(resources),
      submission_(submission),
      reservation_(reservation),
      mapped_(BorrowMapped(submission)),
      files_(resources, submission),
      request_(submission.Parse()) {}

void SubmissionRun::CheckAssets(Scrutiny scrutiny) const {
  files_.CheckAssets(AssetsOf(request_), scrutiny);
}

void SubmissionRun::Admit() const {
  const MemoryEstimate estimate = EstimateToDraw(request_);
  reservation_.SetAside(estimate.least, estimate.usual);
}

Manifest SubmissionRun::Render(const OutputSink& sink, Hashing hashing) const {
  Admit();
  Manifest manifest = rasterd::Render(request_, *this, sink, GpuWorker(), hashing);
  std::map<std::string_view, double> ms = {{"load", manifest.load_ms}};
  for (const ViewRecord& view : manifest.views) {
    for (const StageTime& time : view.times) ms[time.stage] += time.ms;
    ms["encode"] += view.encode_ms;
  }
  for (const auto& [stage, time] : ms) {
    resources_.metrics.Record(kStageTime, Label("stage", stage), time / 1000);
  }
  resources_.metrics.Record(kRenders, "");
  return manifest;
}

// A client that sends no scene may think that the one in its zip is drawn.
bool SubmissionRun::MayIgnoreScene(const std::string& path) const {
  const auto upload = submission_.files.find(path);
  return submission_.scene.view.empty() && !IsAssetName(path) &&
         (upload == submission_.files.end() || IsZip(upload->second.view));
}

std::string SubmissionRun::FlavourOf(const NamedFile& file) const {
  return MayIgnoreScene(file.path) ? "bare" : "";
}

Model SubmissionRun::Import(const ModelFile& file) const {
  Model model = ImportUpload(file);
  if (MayIgnoreScene(file.path)) WarnOfZippedScene(file.bytes, model.warnings);
  return model;
}

}  // namespace rasterd
