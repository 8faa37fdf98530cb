#include "server/routes/render_route.h"

#include <fmt/core.h>

#include <list>
#include <map>
#include <utility>

#include "core/base/parallel.h"
#include "proto/sha256.h"
#include "server/http/preconditions.h"
#include "server/http/service.h"
#include "server/http/zip_writer.h"
#include "server/render/submission_run.h"
#include "server/routes/bodies.h"
#include "server/routes/within_limits.h"
#include "server/store/digest.h"
#include "server/system/page.h"
#include "server/system/shared_bytes.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// An answer is held in memory until it is sent.
constexpr size_t kMostAnswerMebibytes = 2048;
// nginx reads 4 KiB of headers by default.
constexpr size_t kMostWarningBytes = 3000;

constexpr const char* kZipType = "application/zip";

enum class Form { kFile, kZip, kZipWithoutHashes, kJson };

struct Result {
  Manifest manifest;  // without hashes, which many answers do not show
  std::map<std::string, SharedBytes> files;
  RootLookups lookups;
};

Result Make(const SubmissionRun& run) {
  Result result;
  uint64_t total = 0;
  const auto keep = [&](const std::string& name, Bytes bytes) {
    total += bytes.size();
    if (total > kMostAnswerMebibytes << 20) {
      throw Error(ErrorKind::kTooLarge, "answer_too_large",
                  fmt::format("The outputs come to more than {} MiB. Ask for fewer, or send a job.",
                              kMostAnswerMebibytes));
    }
    // An encoder may have left far more room than it used.
    result.files[name] = bytes.capacity() > bytes.size() + bytes.size() / 8
                             ? OwnText(std::string(AsText(bytes)))
                             : SharedBytes::Own(std::move(bytes));
  };
  result.manifest = run.Render(keep, Hashing::kLeftToCaller);
  result.lookups = run.Lookups();
  return result;
}

std::string EntityTag(const Service& service, const std::string& fingerprint, Form form,
                      const RootLookups& lookups) {
  Digest digest;
  digest.AddField(service.build)
      .AddField(fingerprint)
      .AddField(std::to_string(static_cast<int>(form)));
  for (const auto& [lookup, stamp] : lookups) digest.AddField(lookup.name).AddField(stamp);
  // Another root may hold what was missing.
  for (const std::string& root : service.options.state.asset_roots) digest.AddField(root);
  return '"' + digest.Hex() + '"';
}

// Each piece takes a system call to send, which costs more than copying a small one.
std::list<SharedBytes> JoinSmall(const std::vector<SharedBytes>& pieces) {
  constexpr size_t kSmall = size_t{128} << 10;
  std::list<SharedBytes> joined;
  std::string small;
  for (const SharedBytes& piece : pieces) {
    const bool is_small = piece.view.size() < kSmall;
    if (is_small) small += AsText(piece.view);
    if (!small.empty() && (!is_small || small.size() >= kSmall || &piece == &pieces.back())) {
      joined.push_back(OwnText(std::exchange(small, {})));
    }
    if (!is_small) joined.push_back(piece);
  }
  return joined;
}

Manifest HashedManifest(const Result& result) {
  Manifest manifest = result.manifest;
  ParallelFor(manifest.outputs.size(), [&](size_t i) {
    OutputRecord& output = manifest.outputs[i];
    output.sha256 = Sha256Hex(result.files.at(output.name).view);
  });
  return manifest;
}

HttpResponse ZipOf(const Result& result, const Manifest& manifest) {
  ZipWriter zip;
  for (const OutputRecord& output : result.manifest.outputs) {
    zip.Add(output.name, result.files.at(output.name));
  }
  zip.Add("manifest.json", OwnText(ManifestJson(manifest) + "\n"));
  zip.Finish();
  HttpResponse response = {.content_type = kZipType, .rest = JoinSmall(zip.Take())};
  response.body = std::move(response.rest.front());
  response.rest.pop_front();
  return response;
}

HttpResponse Present(const Result& result, Form form) {
  HttpResponse response;
  if (form == Form::kJson) {
    response = JsonResponse(ManifestJson(HashedManifest(result), [&](const OutputRecord& output) {
      return Base64(result.files.at(output.name).view);
    }));
  } else if (form == Form::kZip) {
    response = ZipOf(result, HashedManifest(result));
  } else if (form == Form::kZipWithoutHashes) {
    response = ZipOf(result, result.manifest);
  } else {
    response = {200, MediaTypeOfOutput(result.files.begin()->first), result.files.begin()->second};
  }
  response.headers.emplace_back("Rasterd-Warnings", WarningsHeader(result.manifest.warnings));
  if (const std::optional<double>& scale = result.manifest.depth_scale) {
    response.headers.emplace_back("Rasterd-Depth-Scale", fmt::format("{}", *scale));
  }
  return response;
}

Form FormFor(const HttpRequest& request, const Request& scene) {
  const std::string_view accept = request.Header("accept");
  if (PrefersJson(accept)) return Form::kJson;
  if (accept != kZipType && scene.OutputNames().size() == 1) return Form::kFile;
  const bool spares_hashes = request.Header("prefer").find("no-hashes") != std::string_view::npos;
  return spares_hashes ? Form::kZipWithoutHashes : Form::kZip;
}

HttpResponse AnswerWith(const HttpRequest& request, const SubmissionRun& run,
                        const std::string& fingerprint) {
  Service& service = *request.service;
  run.CheckAssets(request.Header("if-none-match").empty() ? Scrutiny::kCheap : Scrutiny::kFull);
  const Form form = FormFor(request, run.Scene());
  if (run.Scene().DependsOnDriver()) {
    HttpResponse response = Present(Make(run), form);
    response.headers.emplace_back("Cache-Control", "no-store");
    return response;
  }

  // A client can hold this tag only if the render reads nothing from the asset roots.
  std::string tag = EntityTag(service, fingerprint, form, {});
  HttpResponse response = {304};
  if (!ClientHolds(request, tag)) {
    const auto result = service.state.cache.Get<Result>(
        Cache::Kind::kResult, fingerprint, [&] { return Make(run); },
        [&](const Result& kept) { return StillHold(kept.lookups, service.state.roots); });
    tag = EntityTag(service, fingerprint, form, result->lookups);
    if (!ClientHolds(request, tag)) response = Present(*result, form);
  }
  // A manifest's times differ from one render to the next.
  response.headers.emplace_back("ETag", form == Form::kFile ? tag : "W/" + tag);
  return response;
}

}  // namespace

std::string WarningsHeader(const Warnings& warnings) {
  Warnings shown;
  size_t size = 0;
  size_t left_out = 0;
  for (const Warning& warning : warnings.List()) {
    Warnings one;
    one.Add(warning);
    size += WarningsJson(one).size();
    if (size <= kMostWarningBytes) {
      shown.Add(warning);
    } else {
      ++left_out;
    }
  }
  if (left_out != 0) {
    shown.Add({"more_warnings", fmt::format("{} did not fit. Accept: application/json gives all.",
                                            Counted(left_out, "warning"))});
  }
  return WarningsJson(shown);
}

HttpResponse HandleRender(const HttpRequest& request) {
  return AnswerWithinLimits(request, [&](Reservation& reservation) {
    const Submission submission = ReadSubmission(request, request.query);
    const std::string fingerprint = submission.Fingerprint(submission.FilesFingerprint());
    return AnswerWith(request, SubmissionRun(request.service->state, submission, reservation),
                      fingerprint);
  });
}

}  // namespace rasterd
