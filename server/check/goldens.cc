#include "server/check/goldens.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/image/animation.h"
#include "core/output/outputs.h"
#include "host/files/errors.h"
#include "host/files/mapped_file.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"
#include "host/memory/borrow.h"
#include "server/check/json_golden.h"
#include "server/check/record.h"
#include "server/system/staged_files.h"

namespace rasterd {

namespace fs = std::filesystem;

Goldens::Goldens(const fs::path& root, const Case& entry, Update update, const ReportFolder* report,
                 SceneResult& result)
    : root_(root),
      folder_(entry.Folder()),
      update_(update),
      has_goldens_(!entry.goldens.empty()),
      report_(report),
      result_(result),
      left_over_(entry.goldens) {}

std::optional<SharedBytes> Goldens::Read(const std::string& name) {
  left_over_.erase(name);
  try {
    return Borrow(ReadFile(root_ / folder_ / name).bytes);
  } catch (const Error& error) {
    if (error.code == "file_not_found") {
      result_.findings.push_back({FindingKind::kMissing, name, "the golden is missing"});
    } else {
      result_.findings.push_back(
          {FindingKind::kUnreadable, name, "the golden cannot be read", error.what()});
    }
    return std::nullopt;
  }
}

bool Goldens::ComparePixels(const std::string& name, const SharedBytes& golden,
                            const SharedBytes& actual) {
  ImagePair pair;
  try {
    pair = ReadPair({folder_ + "/" + name, golden}, {name, actual}, Rules());
  } catch (const Error& error) {
    result_.findings.push_back(
        {FindingKind::kUnreadable, name, "the golden cannot be read", error.what()});
    return false;
  }
  Comparison comparison = CompareImages(
      pair, Rules(), report_ != nullptr ? DiffPicture::kIfMismatched : DiffPicture::kNever);
  if (comparison.match) return true;

  Finding finding = {FindingKind::kChanged, name, comparison.Describe()};
  const Bytes diff = std::move(comparison.picture);
  if (report_ != nullptr) {
    finding.pictures =
        report_->AddPictures(result_.name + "/" + name,
                             {{"golden", pair.samples[0]}, {"actual", pair.samples[1]}}, diff);
  }
  finding.comparison = std::move(comparison);
  result_.findings.push_back(std::move(finding));
  return false;
}

void Goldens::CheckOutput(const std::string& name, Bytes bytes) {
  const SharedBytes actual = SharedBytes::Own(std::move(bytes));
  const std::optional<SharedBytes> golden = Read(name);
  const bool is_json = name.ends_with(".json");
  // The same bytes are the usual case, and need no decoding.
  const auto matches = [&] {
    if (AsText(golden->view) == AsText(actual.view)) return true;
    if (!is_json) return ComparePixels(name, *golden, actual);
    const auto finding = CompareJson(name, AsText(golden->view), AsText(actual.view));
    if (finding) result_.findings.push_back(*finding);
    return !finding;
  };
  if (golden && IfUnchanged(*golden, matches)) return;
  if (Finding& finding = result_.findings.back();
      report_ != nullptr && !is_json && finding.pictures.empty()) {
    const Samples first = ReadSamples(SplitFrames(actual).front().file);
    finding.pictures = report_->AddPictures(result_.name + "/" + name, {{"actual", first}}, {});
  }
  if (update_ != Update::kNone) to_write_[name] = actual;
}

void Goldens::GuardAgainstLosses(std::string_view golden_record, const Warnings& warnings) {
  if (update_ != Update::kUnlessLost || !has_goldens_) return;
  std::string details;
  for (const Warning& loss : NewLosses(golden_record, warnings)) {
    details += (details.empty() ? "" : "\n") + loss.message;
  }
  if (details.empty()) return;
  update_ = Update::kNone;
  result_.findings.push_back({FindingKind::kWarning, "--update",
                              "the goldens are kept, since a part of the scene is lost", details});
}

void Goldens::CheckRecord(const Manifest& manifest) {
  const std::string actual = SteadyManifestJson(manifest);
  const std::optional<SharedBytes> file = Read(kRecordName);
  const SharedBytes golden = file ? StableCopy(*file) : SharedBytes();
  GuardAgainstLosses(AsText(golden.view), manifest.warnings);
  if (file) {
    RecordChanges changes = CompareRecords(AsText(golden.view), actual);
    result_.revision = changes.revision;
    if (update_ != Update::kNone && changes.revision != 0 && changes.revision != kImageRevision) {
      changes.findings.push_back({FindingKind::kRevision, kRecordName,
                                  fmt::format("it was of image revision {}", changes.revision)});
    }
    if (changes.findings.empty()) return;
    result_.findings.insert(result_.findings.end(), changes.findings.begin(),
                            changes.findings.end());
  }
  to_write_[kRecordName] = SharedBytes::Own(Bytes(actual.begin(), actual.end()));
}

void Goldens::SetForeignFilesAside() {
  if (left_over_.empty()) return;
  std::set<std::string> ours;
  try {
    ours = WrittenWith(AsText(StableCopy(ReadFile(root_ / folder_ / kRecordName).bytes).view),
                       left_over_);
  } catch (const Error&) {
    ours.clear();  // without a record, nothing shows who wrote them
  }
  for (const std::string& name : left_over_) {
    if (!ours.contains(name)) result_.foreign_files.push_back(folder_ + "/" + name);
  }
  left_over_ = std::move(ours);
}

void Goldens::Finish() {
  SetForeignFilesAside();
  for (const std::string& name : left_over_) {
    result_.findings.push_back({FindingKind::kLeftOver, name,
                                result_.file.empty() ? "the golden is left over: its scene is gone"
                                                     : "the golden is left over: no such output"});
  }
  if (result_.findings.empty()) return;
  result_.verdict = update_ == Update::kNone ? Verdict::kFailed : Verdict::kUpdated;
  if (update_ == Update::kNone) return;

  std::map<fs::path, ByteView> files;
  for (const auto& [name, bytes] : to_write_) files[root_ / folder_ / name] = bytes.view;
  WriteTogether(files);
  for (const std::string& name : left_over_) {
    const std::string file = folder_ + "/" + name;
    if (!DeleteBelow(root_, file)) throw FileError("delete", file);
  }
}

}  // namespace rasterd
