#pragma once
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "proto/report/manifest.h"
#include "server/check/report_folder.h"
#include "server/check/result.h"
#include "server/check/suite.h"

namespace rasterd {

// Holds one scene's render against its goldens, and puts what it finds into `result`.
class Goldens {
 public:
  // `report` may be null.
  Goldens(const std::filesystem::path& root, const Case& entry, Update update,
          const ReportFolder* report, SceneResult& result);

  void CheckOutput(const std::string& name, Bytes bytes);
  void CheckRecord(const Manifest& manifest);

  // Finds the goldens that are left over, and gives the verdict. An update writes only here, so a
  // scene that fails halfway changes nothing.
  void Finish();

 private:
  // Nothing, after a finding, if it cannot be read.
  std::optional<SharedBytes> Read(const std::string& name);
  // Calls the update off if it would put a damaged picture in place of a good one.
  void GuardAgainstLosses(std::string_view golden_record, const Warnings& warnings);
  // Moves what rasterd did not write from `left_over_` to the result's foreign files.
  void SetForeignFilesAside();
  // Returns whether the two match.
  bool ComparePixels(const std::string& name, const SharedBytes& golden, const SharedBytes& actual);

  const std::filesystem::path& root_;
  std::string folder_;
  Update update_;
  bool has_goldens_;
  const ReportFolder* report_;
  SceneResult& result_;
  std::set<std::string> left_over_;
  std::map<std::string, SharedBytes> to_write_;
};

}  // namespace rasterd
