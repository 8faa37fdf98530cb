// The reports that are markup: JUnit XML and Markdown.
#include <fmt/core.h>

#include <algorithm>

#include "server/check/reports.h"
#include "server/check/wording.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t kMostSummaryBytes = 60'000;
constexpr size_t kMostFindingsOfScene = 12;

// For an attribute or an element. Line ends stay.
std::string Xml(std::string_view text) {
  const std::string valid = ValidUtf8(text);
  std::string escaped;
  for (std::string_view rest = valid; !rest.empty(); rest.remove_prefix(1)) {
    // U+FFFE and U+FFFF are no characters in XML.
    if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      escaped += "\xEF\xBF\xBD";
      rest.remove_prefix(2);
    } else if (std::string_view("<>&\"").find(rest[0]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{rest[0]});
    } else {
      escaped += rest[0];
    }
  }
  return escaped;
}

std::string TestCase(const std::string& name, const std::string& file, double seconds,
                     const std::string& body) {
  return fmt::format(
      "    <testcase classname=\"rasterd.check\" name=\"{}\" file=\"{}\" time=\"{:.3f}\"{}\n",
      Xml(Printable(name)), Xml(Printable(file)), seconds,
      body.empty() ? "/>" : ">\n      " + body + "\n    </testcase>");
}

std::string Problem(std::string_view element, const std::string& message, const std::string& text) {
  return fmt::format("<{0} message=\"{1}\">{2}</{0}>", element, Xml(Printable(message)), Xml(text));
}

// In a code span nothing is markup, a mention or a link.
std::string Code(std::string_view text) {
  const std::string shown = ValidUtf8(Printable(text));
  size_t longest = 0;
  size_t run = 0;
  for (const char c : shown) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}{1}{2}{1}{0}", std::string(longest + 1, '`'), longest == 0 ? "" : " ",
                     shown);
}

std::string SceneMarkdown(const SceneResult& scene) {
  std::string text = fmt::format("- **{}** {}\n", NameOf(scene.verdict), Code(scene.name));
  const size_t shown = std::min(scene.findings.size(), kMostFindingsOfScene);
  for (const Finding& finding : std::span(scene.findings).first(shown)) {
    text += fmt::format("  - {}: {}\n", Code(finding.subject), finding.message);
    if (finding.kind == FindingKind::kCamera) continue;  // its message says enough
    for (std::string_view rest = finding.details; !rest.empty();) {
      text += fmt::format("    - {}\n", Code(TakeUntil(rest, "\n")));
    }
  }
  if (shown == scene.findings.size()) return text;
  return text + fmt::format("  - and {} more\n", scene.findings.size() - shown);
}

}  // namespace

std::string JunitXml(const CheckResult& result) {
  const std::string notice = Indented(RevisionNotice(result), "");
  std::string cases;
  for (const SceneResult& scene : result.scenes) {
    std::string body;
    if (scene.verdict == Verdict::kFailed || scene.verdict == Verdict::kError) {
      const Finding& first = scene.findings.front();
      body = Problem(scene.verdict == Verdict::kError ? "error" : "failure",
                     first.subject + ": " + first.message, notice + FindingLines(scene, ""));
    }
    cases += TestCase(scene.name, scene.file, scene.seconds, body);
  }
  const size_t extra = result.nothing_found.empty() ? 0 : 1;
  if (extra != 0) {
    cases += TestCase("there are scenes", "", 0, Problem("failure", result.nothing_found, ""));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}"
      "  </testsuite>\n</testsuites>\n",
      fmt::format(R"(name="rasterd check" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                  result.scenes.size() + extra, result.Count(Verdict::kFailed) + extra,
                  result.Count(Verdict::kError), result.seconds),
      cases);
}

std::string SummaryMarkdown(const CheckResult& result) {
  std::string text;
  if (const std::string notice = RevisionNotice(result); !notice.empty()) {
    text += fmt::format("> {}\n\n", notice);
  }
  text += fmt::format("### {} rasterd check: {}\n\n", result.Passed() ? "✅" : "❌", Tally(result));
  if (!result.nothing_found.empty()) text += Code(result.nothing_found) + "\n\n";
  size_t left_out = 0;
  for (const SceneResult& scene : result.scenes) {
    if (scene.verdict == Verdict::kPassed) continue;
    const std::string item = SceneMarkdown(scene);
    if (text.size() + item.size() <= kMostSummaryBytes) {
      text += item;
    } else {
      ++left_out;
    }
  }
  if (left_out != 0) text += fmt::format("- and {} more\n", left_out);
  if (!Advice(result).empty()) {
    text += fmt::format("\nThe report's `index.html` shows the pictures. {}\n", Advice(result));
  }
  return text;
}

}  // namespace rasterd
