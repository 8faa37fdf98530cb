#include "server/check/wording.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "core/output/outputs.h"
#include "server/system/text.h"

namespace rasterd {

std::string_view NameOf(Verdict verdict) {
  constexpr std::array kNames = {"passed", "failed", "error", "updated"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string RevisionNotice(const CheckResult& result) {
  std::set<int64_t> revisions;
  size_t scenes = 0;
  for (const SceneResult& scene : result.scenes) {
    if (scene.revision == 0 || scene.revision == kImageRevision) continue;
    revisions.insert(scene.revision);
    ++scenes;
  }
  if (scenes == 0) return "";
  std::string numbers;
  for (const int64_t revision : revisions) {
    numbers += fmt::format("{}{}", numbers.empty() ? "" : " and ", revision);
  }
  return fmt::format(
      "The goldens of {} come from image_revision {}, and this rasterd draws revision {}. A "
      "difference may be due to rasterd itself: use the version that made them, or update them in "
      "a change of their own.",
      Counted(scenes, "scene"), numbers, kImageRevision);
}

std::string Tally(const CheckResult& result) {
  std::string tally;
  for (const Verdict verdict :
       {Verdict::kFailed, Verdict::kError, Verdict::kUpdated, Verdict::kPassed}) {
    const size_t count = result.Count(verdict);
    if (count == 0) continue;
    tally += fmt::format("{}{} {}", tally.empty() ? "" : ", ", count,
                         verdict == Verdict::kError ? "could not be rendered" : NameOf(verdict));
  }
  return tally.empty() ? "no scenes" : tally;
}

std::string_view Advice(const CheckResult& result) {
  if (result.Count(Verdict::kFailed) == 0 || !result.nothing_found.empty()) return "";
  if (result.update != Update::kNone) {
    return "Mend what the warnings name. If they are meant, add --accept-warnings.";
  }
  return "If the changes are meant, run the same command with --update and commit the goldens.";
}

std::string Indented(std::string_view text, std::string_view indent) {
  std::string lines;
  while (!text.empty()) lines += fmt::format("{}{}\n", indent, Printable(TakeUntil(text, "\n")));
  return lines;
}

std::string FindingLines(const SceneResult& scene, const std::string& indent) {
  std::string lines;
  for (const Finding& finding : scene.findings) {
    lines += fmt::format("{}{}: {}\n{}", indent, Printable(finding.subject), finding.message,
                         Indented(finding.details, indent + "  "));
  }
  return lines;
}

}  // namespace rasterd
