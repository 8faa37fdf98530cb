#include "server/check/reports.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/output/outputs.h"
#include "proto/json/text.h"
#include "proto/report/manifest.h"
#include "server/check/wording.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

using Address = std::function<std::string(const std::string&)>;

double Rounded(double seconds) { return std::round(seconds * 1000) / 1000; }

Json FindingJson(const Finding& finding, const Address& address) {
  constexpr std::array kKinds = {"changed", "missing",     "left_over", "unreadable", "camera",
                                 "warning", "depth_scale", "revision",  "error"};
  Json json = {{"kind", kKinds[static_cast<size_t>(finding.kind)]}, {"subject", finding.subject}};
  json.update(finding.comparison ? finding.comparison->ToJson()
                                 : Json{{"message", finding.message}});
  if (!finding.details.empty()) json["details"] = finding.details;
  for (const auto& [role, path] : finding.pictures) {
    json["pictures"][role] = address ? address(path) : path;
  }
  return json;
}

Json SceneJson(const SceneResult& scene, const Address& address) {
  const auto finding = [&](size_t i) { return FindingJson(scene.findings[i], address); };
  return {{"name", scene.name},
          {"file", scene.file.empty() ? Json() : Json(scene.file)},
          {"status", NameOf(scene.verdict)},
          {"findings", LongList(scene.findings.size(), finding, Layout::kOneLine)},
          {"warnings", Verbatim(WarningsJson(scene.warnings))},
          {"seconds", Rounded(scene.seconds)}};
}

// What an update did, without the numbers.
std::string UpdateLines(const SceneResult& scene) {
  std::string lines;
  for (const Finding& finding : scene.findings) {
    const bool is_new = finding.kind == FindingKind::kMissing;
    const bool is_gone = finding.kind == FindingKind::kLeftOver;
    lines += fmt::format("  {}: {}\n", Printable(finding.subject),
                         is_new    ? "written"
                         : is_gone ? "deleted"
                                   : "rewritten; " + finding.message);
  }
  return lines;
}

}  // namespace

std::string ResultText(const CheckResult& result) {
  std::string text = Indented(RevisionNotice(result), "");
  for (const auto& [file, reason] : result.other_files) {
    text += fmt::format("skipped {}: {}\n", Printable(file), reason);
  }
  for (const SceneResult& scene : result.scenes) {
    if (scene.verdict == Verdict::kPassed) continue;
    text += fmt::format("{} {}\n", NameOf(scene.verdict), Printable(scene.name));
    if (scene.verdict != Verdict::kUpdated) {
      text += FindingLines(scene, "  ");
      continue;
    }
    text += UpdateLines(scene);
    // From now on they are expected, so this is the time to see them.
    for (const Warning& warning : scene.warnings.List()) {
      text += fmt::format("  warning: {}\n", Printable(warning.message));
    }
  }
  if (!result.scenes.empty())
    text += fmt::format("{} in {:.2f} s\n", Tally(result), result.seconds);
  return text + Indented(result.nothing_found, "") + Indented(Advice(result), "");
}

std::string ResultJson(const CheckResult& result, const Address& address) {
  Json counts;
  for (const Verdict verdict :
       {Verdict::kPassed, Verdict::kFailed, Verdict::kError, Verdict::kUpdated}) {
    counts[NameOf(verdict)] = result.Count(verdict);
  }
  Json notices = Json::array();
  for (const std::string& notice : {RevisionNotice(result), result.nothing_found}) {
    if (!notice.empty()) notices.push_back(notice);
  }
  const auto scene = [&](size_t i) { return SceneJson(result.scenes[i], address); };
  std::vector<std::string_view> others;
  for (const auto& [file, reason] : result.other_files) others.push_back(file);
  const auto other_file = [&](size_t i) -> Json { return others[i]; };
  const Json json = {{"notices", notices},
                     {"ok", result.Passed()},
                     {"folder", result.folder},
                     {"image_revision", kImageRevision},
                     {"summary", Tally(result)},
                     {"counts", counts},
                     {"seconds", Rounded(result.seconds)},
                     {"scenes", LongList(result.scenes.size(), scene)},
                     {"other_files", LongList(others.size(), other_file, Layout::kOneLine)}};
  return JsonText(json, Layout::kIndented) + "\n";
}

}  // namespace rasterd
