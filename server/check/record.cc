#include "server/check/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/lfs_pointer.h"
#include "core/base/paths.h"
#include "core/output/outputs.h"

namespace rasterd {
namespace {

// The golden's tree may be of any depth, so nothing here copies it or recurses through it.
using Tree = nlohmann::json;

const Tree& MemberOf(const Tree& tree, std::string_view key) {
  static const Tree kAbsent;
  return tree.contains(key) ? tree[key] : kAbsent;
}

Tree ParseGolden(std::string_view text) { return Tree::parse(text, nullptr, false, true); }

std::string Dump(const Tree& tree) {
  return tree.dump(2, ' ', false, Tree::error_handler_t::replace);
}

bool SpansViews(const std::string& file) {
  const auto output = std::ranges::find(AllOutputs(), file, &Output::name);
  return output != AllOutputs().end() && output->encode_all;
}

// 0 if it is no record.
int64_t RevisionOf(const Tree& record) {
  const Tree& revision = MemberOf(record, "image_revision");
  return revision.is_number() && revision >= 1 && revision <= INT32_MAX ? revision.get<int64_t>()
                                                                        : 0;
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
  std::string message = "the camera changed";
  std::string details;
  for (const auto& member : actual.items()) {
    const Tree& before = MemberOf(golden, member.key());
    // The fitted planes only repeat near and far.
    if (before == member.value() || member.key().starts_with("fitted_")) continue;
    message += (details.empty() ? ": " : ", ") + member.key();
    details += fmt::format("{}{} was {}, and is {}", details.empty() ? "" : "\n", member.key(),
                           Show(before), Show(member.value()));
  }
  if (!details.empty()) findings.push_back({FindingKind::kCamera, subject, message, details});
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

bool TellsOfLoss(const Warning& warning) {
  // Any of the others may be among "more_warnings".
  constexpr std::array<std::string_view, 14> kCodes = {
      "bad_image",        "bad_texture",      "borrowed_file", "image_too_large",  "missing_file",
      "missing_material", "missing_texture",  "more_warnings", "nothing_in_view",  "size_mismatch",
      "skipped_part",     "substituted_file", "truncated",     "unsupported_image"};
  return std::ranges::count(kCodes, warning.code) != 0;
}

}  // namespace

std::vector<Warning> NewLosses(std::string_view golden_text, const Warnings& warnings) {
  const Tree golden = ParseGolden(golden_text);
  const Tree& known = MemberOf(golden, "warnings");
  // Another revision may have worded them otherwise.
  const bool by_message = RevisionOf(golden) == kImageRevision;
  std::multiset<std::string> accepted;
  for (const Tree& warning : known) {
    const Tree& key = MemberOf(warning, by_message ? "message" : "code");
    if (key.is_string()) accepted.insert(key.get<std::string>());
  }
  std::vector<Warning> losses;
  for (const Warning& warning : warnings.List()) {
    if (!TellsOfLoss(warning)) continue;
    // As a record keeps it, with U+FFFD for what is not UTF-8.
    const std::string key = Tree::parse(Dump(by_message ? warning.message : warning.code));
    if (accepted.extract(key).empty()) losses.push_back(warning);
  }
  return losses;
}

std::set<std::string> WrittenWith(std::string_view record, std::set<std::string> files) {
  const Tree tree = ParseGolden(record);
  if (RevisionOf(tree) == 0) return {};
  const Tree& views = MemberOf(tree, "views");
  std::erase_if(files, [&](const std::string& file) {
    if (file == kRecordName) return false;
    const size_t slash = file.rfind('/');
    const bool is_of_view = slash == std::string::npos ? views.empty() || SpansViews(file)
                                                       : views.contains(file.substr(0, slash));
    return !is_of_view || !IsOutputName(file);
  });
  return files;
}

bool IsOutputName(const std::string& path) {
  return std::ranges::count(AllOutputs(), BaseNameOf(path), &Output::name) != 0;
}

RecordChanges CompareRecords(std::string_view golden_text, std::string_view actual_text) {
  if (golden_text == actual_text) return {kImageRevision};
  const Tree golden = ParseGolden(golden_text);
  const Tree actual = Tree::parse(actual_text);
  const int64_t revision = RevisionOf(golden);
  if (revision == 0) {
    return {
        0,
        {{FindingKind::kUnreadable, kRecordName,
          IsLfsPointer(golden_text)
              ? LfsPointerMessage("the golden")
              : "the golden is not UTF-8 JSON with an image_revision; look for a merge conflict"}}};
  }

  RecordChanges changes = {revision};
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
