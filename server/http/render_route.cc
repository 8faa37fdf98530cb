#include "server/http/render_route.h"

#include <fmt/core.h>

#include <map>

#include "proto/render.h"
#include "server/http/submission.h"
#include "server/http/zip_writer.h"
#include "server/system/page.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// An answer is held in memory until it is sent.
constexpr size_t kMostAnswerMebibytes = 2048;
// nginx reads 4 KiB of headers by default.
constexpr size_t kMostWarningBytes = 3000;

std::string MediaTypeOf(std::string_view name) {
  if (name.ends_with(".png")) return "image/png";
  if (name.ends_with(".jpg")) return "image/jpeg";
  if (name.ends_with(".webp")) return "image/webp";
  return "application/octet-stream";
}

HttpResponse ZipResponse(const Manifest& manifest, const std::map<std::string, Bytes>& files) {
  std::vector<ZipEntry> entries;
  for (const OutputRecord& output : manifest.outputs) {
    entries.push_back({output.name, files.at(output.name)});
  }
  const std::string manifest_text = ManifestJson(manifest) + "\n";
  entries.push_back({"manifest.json", AsBytes(manifest_text)});
  return {200, "application/zip", SharedBytes::Own(WriteZip(entries))};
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

HttpResponse HandleRender(const HttpRequest& request, const std::stop_token& stop) {
  const Submission submission = ReadSubmission(request, request.query);
  std::map<std::string, Bytes> files;
  size_t total_bytes = 0;
  const auto keep = [&](const std::string& name, Bytes bytes) {
    total_bytes += bytes.size();
    if (total_bytes > kMostAnswerMebibytes << 20) {
      throw Error(ErrorKind::kTooLarge, "answer_too_large",
                  fmt::format("The outputs come to more than {} MiB. Ask for fewer in one request.",
                              kMostAnswerMebibytes));
    }
    files[name] = std::move(bytes);
  };
  const Manifest manifest = Render(submission.request, submission.uploads, keep, stop);

  HttpResponse response;
  if (PrefersJson(request.Header("accept"))) {
    response = JsonResponse(ManifestJson(
        manifest, [&](const OutputRecord& output) { return Base64(files.at(output.name)); }));
  } else if (files.size() == 1) {
    auto& [name, bytes] = *files.begin();
    response = {200, MediaTypeOf(name), SharedBytes::Own(std::move(bytes))};
  } else {
    response = ZipResponse(manifest, files);
  }
  response.headers.emplace_back("Rasterd-Warnings", WarningsHeader(manifest.warnings));
  if (manifest.depth_scale) {
    response.headers.emplace_back("Rasterd-Depth-Scale", fmt::format("{}", *manifest.depth_scale));
  }
  return response;
}

}  // namespace rasterd
