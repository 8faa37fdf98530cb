#pragma once
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "proto/report/manifest.h"
#include "server/check/result.h"

// A scene's record is the part of its manifest that pixels may not show: the cameras, the warnings,
// the depth scale and the image revision. SteadyManifestJson writes it, and a whole manifest serves
// as one too.
namespace rasterd {

inline constexpr const char* kRecordName = "manifest.json";

// Whether the path ends in the name of an output.
bool IsOutputName(const std::string& path);

// Those of a folder's `files` that the render behind its `record` can have written: outputs of the
// views that it names, and itself. None if the text is no record.
std::set<std::string> WrittenWith(std::string_view record, std::set<std::string> files);

struct RecordChanges {
  int64_t revision = 0;  // the golden's; 0 if it cannot be read
  std::vector<Finding> findings;
};

// Compares values, so that a record may be reformatted or get other line ends.
RecordChanges CompareRecords(std::string_view golden, std::string_view actual);

// The warnings which say that a part of the picture was lost, and which the golden record lacks.
std::vector<Warning> NewLosses(std::string_view golden_text, const Warnings& warnings);

}  // namespace rasterd
