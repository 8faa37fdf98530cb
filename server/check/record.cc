#include "server/check/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/output/outputs.h"

namespace rasterd {
namespace {

// The golden's tree may be of any depth, so nothing here copies it or recurses through it.
using Tree = nlohmann::json;

const Tree& MemberOf(const Tree& tree, const std::string& key) {
  static const Tree kAbsent;
  return tree.contains(key) ? tree[key] : kAbsent;
}

std::string Show(const Tree& value, int levels = 2) {
  if (value.is_null()) return "none";
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  if (value.is_primitive()) return value.dump();
  if (!value.is_array() || levels == 0 || value.size() > 16) return "something else";
  std::string text;
  for (const Tree& element : value) text += (text.empty() ? "" : ", ") + Show(element, levels - 1);
  return "[" + text + "]";
}

void CompareCameras(const Tree& golden, const Tree& actual, const std::string& subject,
                    std::vector<Finding>& findings) {
  if (golden == actual) return;
  std::string message = "the camera changed";
  std::string details;
  for (const auto& member : actual.items()) {
    const Tree& before = MemberOf(golden, member.key());
    if (before == member.value()) continue;
    message += (details.empty() ? ": " : ", ") + member.key();
    details += fmt::format("{}{} was {}, and is {}", details.empty() ? "" : "\n", member.key(),
                           Show(before), Show(member.value()));
  }
  findings.push_back({FindingKind::kCamera, subject, message, details});
}

void CompareViews(const Tree& golden, const Tree& actual, std::vector<Finding>& findings) {
  for (const auto& view : actual.items()) {
    CompareCameras(MemberOf(MemberOf(golden, view.key()), "camera"), view.value()["camera"],
                   view.key() + "/camera", findings);
  }
  if (!golden.is_object()) return;
  for (const auto& view : golden.items()) {
    if (actual.contains(view.key())) continue;
    findings.push_back({FindingKind::kCamera, view.key() + "/camera", "the view is gone"});
  }
}

// One finding for each warning in `these` that `those` lack.
void FindWarnings(const Tree& these, const Tree& those, const char* message,
                  std::vector<Finding>& findings) {
  for (const Tree& warning : these) {
    if (!MemberOf(warning, "message").is_string()) continue;
    if (std::find(those.begin(), those.end(), warning) != those.end()) continue;
    findings.push_back(
        {FindingKind::kWarning, "warnings", message, warning["message"].get<std::string>()});
  }
}

}  // namespace

std::string RecordText(const Manifest& manifest) {
  Tree record = Tree::parse(ManifestJson(manifest));
  record.erase("outputs");
  record.erase("stats");
  if (record.contains("views")) {
    for (Tree& view : record["views"]) view.erase("stats");
  }
  return record.dump(2) + "\n";
}

RecordChanges CompareRecords(std::string_view golden_text, std::string_view actual_text) {
  if (golden_text == actual_text) return {kImageRevision};
  const Tree golden = Tree::parse(golden_text, nullptr, false, true);
  const Tree actual = Tree::parse(actual_text);
  const Tree& revision = MemberOf(golden, "image_revision");
  if (!revision.is_number() || revision < 1 || revision > INT32_MAX) {
    return {0,
            {{FindingKind::kUnreadable, kRecordName,
              "the golden is not UTF-8 JSON with an image_revision; look for a merge conflict"}}};
  }

  RecordChanges changes = {revision.get<int64_t>()};
  std::vector<Finding>& findings = changes.findings;
  FindWarnings(actual["warnings"], MemberOf(golden, "warnings"), "a new warning", findings);
  FindWarnings(MemberOf(golden, "warnings"), actual["warnings"], "a warning is gone", findings);
  CompareCameras(MemberOf(golden, "camera"), MemberOf(actual, "camera"), "camera", findings);
  CompareViews(MemberOf(golden, "views"), MemberOf(actual, "views"), findings);
  if (const Tree& scale = MemberOf(golden, "depth_scale"); scale != actual["depth_scale"]) {
    findings.push_back(
        {FindingKind::kDepthScale, "depth_scale", "the scale of depth.png changed",
         fmt::format("it was {}, and is {}", Show(scale), Show(actual["depth_scale"]))});
  }
  return changes;
}

}  // namespace rasterd
