#include "server/check/report_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/uri.h"
#include "core/image/encode.h"
#include "core/image/preview.h"
#include "host/files/mapped_file.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"
#include "server/check/reports.h"
#include "server/check/suite.h"
#include "server/system/page.h"
#include "server/system/staged_files.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarkName = ".rasterd-report";
constexpr const char* kPicturesName = "check-images";
constexpr const char* kPageName = "index.html";
constexpr const char* kJunitName = "junit.xml";
constexpr const char* kJsonName = "report.json";
constexpr const char* kSummaryName = "summary.md";
constexpr std::array kNames = {kPicturesName, kPageName, kJunitName, kJsonName, kSummaryName};

// Past this a browser is slow to open the page, which then links to further pictures.
constexpr size_t kMostEmbeddedBytes = size_t{96} << 20;

constexpr std::string_view kPage =
#include "embedded/report.html.inc"
    ;
constexpr std::string_view kScript =
#include "embedded/report.js.inc"
    ;

}  // namespace

ReportFolder::ReportFolder(const std::string& path, const fs::path& root)
    : path_(PlannedFolder(path)) {
  const auto refusal = [&](std::string_view reason) {
    return Error(ErrorKind::kInvalid, "bad_path",
                 fmt::format("{} {}. Give --report another folder.", path, reason));
  };
  const fs::path inside = path_.lexically_relative(root);
  if (IsWithin(path_.native(), root.native()) &&
      std::find(inside.begin(), inside.end(), kGoldensFolder) != inside.end()) {
    throw refusal("lies among the goldens");
  }
  if (fs::exists(path_) && !fs::is_directory(path_)) throw refusal("is not a folder");
  const bool is_ours = fs::exists(path_ / kMarkName);
  for (const char* name : kNames) {
    if (is_ours) {
      fs::remove_all(path_ / name);
    } else if (fs::exists(path_ / name)) {
      throw refusal(fmt::format("has its own {}", name));
    }
  }
  WriteTogether({{path_ / kMarkName, {}}});
}

std::map<std::string, std::string> ReportFolder::AddPictures(
    const std::string& name, const std::map<std::string, Samples>& images, ByteView diff) const {
  std::map<std::string, std::string> paths;
  const auto add = [&](const std::string& role, ByteView png) {
    paths[role] = fmt::format("{}/{}.{}.png", kPicturesName, name, role);
    WriteTogether({{path_ / paths[role], png}});
  };
  Previewer previewer;
  for (const auto& [role, image] : images) previewer.Include(image);
  for (const auto& [role, image] : images) {
    if (std::max(image.width, image.height) > kMaxImageSide) continue;
    add(role, EncodePng(previewer.Preview(image)));
  }
  if (!diff.empty()) add("diff", diff);
  return paths;
}

std::string ReportFolder::Page(const CheckResult& result) const {
  size_t embedded = 0;
  const auto address = [&](const std::string& picture) {
    const SharedBytes png = ReadFile(path_ / picture).bytes;
    embedded += png.view.size();
    return embedded > kMostEmbeddedBytes
               ? PercentEncode(picture)
               : "data:image/png;base64," + IfUnchanged(png, [&] { return Base64(png.view); });
  };
  return FillPage(kPage, ResultJson(result, address), kScript);
}

void ReportFolder::Finish(const CheckResult& result) const {
  WriteTogether({{path_ / kPageName, AsBytes(Page(result))},
                 {path_ / kJunitName, AsBytes(JunitXml(result))},
                 {path_ / kJsonName, AsBytes(ResultJson(result))},
                 {path_ / kSummaryName, AsBytes(SummaryMarkdown(result))}});
}

}  // namespace rasterd
