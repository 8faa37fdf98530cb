#pragma once
#include <filesystem>
#include <map>
#include <string>

#include "core/image/samples.h"
#include "server/check/result.h"

namespace rasterd {

// The folder that --report names.
class ReportFolder {
 public:
  // Makes it, and clears an earlier report away. Throws an Error if that could touch a golden below
  // `root`, or a file of the user's.
  ReportFolder(const std::string& path, const std::filesystem::path& root);

  // Writes the images as PNGs on one scale, and `diff` unless it is empty. Gives their paths in the
  // folder, by the same keys. Thread-safe.
  [[nodiscard]] std::map<std::string, std::string> AddPictures(
      const std::string& name, const std::map<std::string, Samples>& images, ByteView diff) const;

  // Writes index.html, junit.xml, report.json and summary.md.
  void Finish(const CheckResult& result) const;

 private:
  [[nodiscard]] std::string Page(const CheckResult& result) const;

  std::filesystem::path path_;
};

}  // namespace rasterd
