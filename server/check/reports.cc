#include "server/check/reports.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/output/outputs.h"
#include "proto/report/manifest.h"
#include "server/check/wording.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

using Address = std::function<std::string(const std::string&)>;

double Rounded(double seconds) { return std::round(seconds * 1000) / 1000; }

std::string FindingJson(const Finding& finding, const Address& address) {
  constexpr std::array kKinds = {"changed", "missing",     "left_over", "unreadable", "camera",
                                 "warning", "depth_scale", "revision",  "error"};
  JsonObject json;
  json.AddString("kind", kKinds[static_cast<size_t>(finding.kind)]);
  json.AddString("subject", finding.subject);
  if (finding.comparison) {
    finding.comparison->AddTo(json);
  } else {
    json.AddString("message", finding.message);
  }
  if (!finding.details.empty()) json.AddString("details", finding.details);
  JsonObject pictures;
  for (const auto& [role, path] : finding.pictures) {
    pictures.AddString(role, address ? address(path) : path);
  }
  if (!finding.pictures.empty()) json.Add("pictures", pictures.Text());
  return json.Text();
}

std::string SceneJson(const SceneResult& scene, const Address& address) {
  std::vector<std::string> findings;
  for (const Finding& finding : scene.findings) findings.push_back(FindingJson(finding, address));
  return JsonObject()
      .AddString("name", scene.name)
      .Add("file", scene.file.empty() ? "null" : JsonString(scene.file))
      .AddString("status", NameOf(scene.verdict))
      .Add("findings", JsonList(findings))
      .Add("warnings", WarningsJson(scene.warnings))
      .AddNumber("seconds", Rounded(scene.seconds))
      .Text();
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
  JsonObject counts;
  for (const Verdict verdict :
       {Verdict::kPassed, Verdict::kFailed, Verdict::kError, Verdict::kUpdated}) {
    counts.AddCount(NameOf(verdict), result.Count(verdict));
  }
  std::vector<std::string> notices;
  for (const std::string& notice : {RevisionNotice(result), result.nothing_found}) {
    if (!notice.empty()) notices.push_back(JsonString(notice));
  }
  std::vector<std::string> scenes;
  for (const SceneResult& scene : result.scenes) scenes.push_back(SceneJson(scene, address));
  std::vector<std::string> others;
  for (const auto& [file, reason] : result.other_files) others.push_back(JsonString(file));
  return JsonObject()
             .Add("notices", JsonList(notices))
             .Add("ok", result.Passed() ? "true" : "false")
             .AddString("folder", result.folder)
             .AddCount("image_revision", kImageRevision)
             .AddString("summary", Tally(result))
             .Add("counts", counts.Text())
             .AddNumber("seconds", Rounded(result.seconds))
             .Add("scenes", JsonList(scenes, Layout::kIndented))
             .Add("other_files", JsonList(others))
             .Text(Layout::kIndented) +
         "\n";
}

}  // namespace rasterd
