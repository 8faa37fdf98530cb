#include "server/routes/render_route.h"

#include <fmt/core.h>

#include <map>

#include "server/http/service.h"
#include "server/http/zip_writer.h"
#include "server/render/submission_source.h"
#include "server/routes/bodies.h"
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

enum class Form { kFile, kZip, kJson };

struct Result {
  Manifest manifest;
  std::map<std::string, SharedBytes> files;
  uint64_t bytes = 0;  // of the files
  RootLookups lookups;
};

std::shared_ptr<const Result> Make(const SubmissionSource& work, Reservation& reservation) {
  auto result = std::make_shared<Result>();
  const auto keep = [&](const std::string& name, Bytes bytes) {
    result->bytes += bytes.size();
    if (result->bytes > kMostAnswerMebibytes << 20) {
      throw Error(ErrorKind::kTooLarge, "answer_too_large",
                  fmt::format("The outputs come to more than {} MiB. Ask for fewer, or send a job.",
                              kMostAnswerMebibytes));
    }
    reservation.Grow(bytes.size());
    // An encoder may have left far more room than it used.
    result->files[name] = bytes.capacity() > bytes.size() + bytes.size() / 8
                              ? OwnText(std::string(AsText(bytes)))
                              : SharedBytes::Own(std::move(bytes));
  };
  result->manifest = work.Render(keep);
  result->lookups = work.Lookups();
  return result;
}

std::shared_ptr<const Result> FindOrMake(ServiceState& state, const std::string& fingerprint,
                                         const SubmissionSource& work, Reservation& reservation) {
  constexpr uint64_t kBytesPerRecord = 1024;
  const std::string key = "result " + fingerprint;
  auto result = state.cache.Find<Result>(key);
  const bool hit = result && StillHold(result->lookups, state.root);
  state.CountLookup("result", hit);
  if (hit) return result;
  result = Make(work, reservation);
  state.cache.Put(key, result, result->bytes + kBytesPerRecord * result->files.size());
  return result;
}

std::string EntityTag(const Service& service, const std::string& fingerprint, Form form,
                      const RootLookups& lookups) {
  Digest digest;
  digest.AddField(service.build).AddField(fingerprint).AddField(form == Form::kJson ? "json" : "");
  for (const RootLookup& lookup : lookups) digest.AddField(lookup.name).AddField(lookup.stamp);
  return '"' + digest.Hex() + '"';
}

SharedBytes ZipOf(const Result& result) {
  ZipWriter zip;
  for (const OutputRecord& output : result.manifest.outputs) {
    zip.Add(output.name, result.files.at(output.name));
  }
  zip.Add("manifest.json", OwnText(ManifestJson(result.manifest) + "\n"));
  zip.Finish();
  const std::vector<SharedBytes> pieces = zip.Take();
  std::string joined;
  joined.reserve(TotalSize(pieces));
  for (const SharedBytes& piece : pieces) joined += AsText(piece.view);
  return OwnText(std::move(joined));
}

HttpResponse Present(const Result& result, Form form, Reservation& reservation) {
  reservation.KeepOnly(result.bytes);
  HttpResponse response;
  if (form == Form::kJson) {
    reservation.Grow(3 * result.bytes);
    response = JsonResponse(ManifestJson(result.manifest, [&](const OutputRecord& output) {
      return Base64(result.files.at(output.name).view);
    }));
  } else if (form == Form::kZip) {
    reservation.Grow(result.bytes);
    response = {200, "application/zip", ZipOf(result)};
  } else {
    response = {200, MediaTypeOfOutput(result.files.begin()->first), result.files.begin()->second};
  }
  reservation.KeepOnly(response.body.view.size());
  response.headers.emplace_back("Rasterd-Warnings", WarningsHeader(result.manifest.warnings));
  if (const std::optional<double>& scale = result.manifest.depth_scale) {
    response.headers.emplace_back("Rasterd-Depth-Scale", fmt::format("{}", *scale));
  }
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
  Service& service = *request.service;
  const Submission submission = ReadSubmission(request, request.query);
  const auto reservation =
      std::make_shared<Reservation>(service.state.memory, Reservation::Use::kRequest);
  const SubmissionSource work(service.state, submission, *reservation);
  work.CheckAssets();
  const Form form = PrefersJson(request.Header("accept"))    ? Form::kJson
                    : work.Scene().OutputNames().size() == 1 ? Form::kFile
                                                             : Form::kZip;
  if (work.Scene().DependsOnDriver()) {
    HttpResponse response = Present(*Make(work, *reservation), form, *reservation);
    response.headers.emplace_back("Cache-Control", "no-store");
    response.held = reservation;
    return response;
  }
  const std::string fingerprint = work.Fingerprint();

  // A client can hold this tag only if the render reads nothing from the asset root.
  std::string tag = EntityTag(service, fingerprint, form, {});
  HttpResponse response = {304};
  if (!ClientHolds(request, tag)) {
    const auto result = FindOrMake(service.state, fingerprint, work, *reservation);
    tag = EntityTag(service, fingerprint, form, result->lookups);
    if (!ClientHolds(request, tag)) response = Present(*result, form, *reservation);
  }
  // A manifest's times differ from one render to the next.
  response.headers.emplace_back("ETag", form == Form::kFile ? tag : "W/" + tag);
  response.held = reservation;
  return response;
}

}  // namespace rasterd
