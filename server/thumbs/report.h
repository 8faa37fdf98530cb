#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

enum class ThumbOutcome { kRendered, kUnchanged, kFailed, kUnsupported, kPending };

struct BatchItem {
  std::string model;  // relative to the library
  uint64_t bytes = 0;
  ThumbOutcome outcome = ThumbOutcome::kPending;
  std::vector<std::string> files;  // relative to the output folder
  uint64_t triangles = 0;
  std::vector<Warning> warnings;
  std::optional<Error> error;
};

struct BatchResult {
  std::vector<BatchItem> items;  // sorted by path
  size_t pruned = 0;
  size_t set_aside = 0;  // files in a thumbnail's place that were not as a run had written them
  int signal = 0;        // the one that ended the run early

  [[nodiscard]] size_t Count(ThumbOutcome outcome) const;
};

// report.json, with one model to a line.
std::string ReportJson(const BatchResult& result);

// index.html, which needs only the thumbnails beside it.
std::string GalleryHtml(const BatchResult& result, const std::string& title);

// "12 rendered, 3 unchanged, 1 failed".
std::string Summary(const BatchResult& result);

}  // namespace rasterd
