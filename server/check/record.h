#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "proto/manifest.h"
#include "server/check/result.h"

// A scene's record is the part of its manifest that pixels may not show: the cameras, the warnings,
// the depth scale and the image revision. A whole manifest serves as one too.
namespace rasterd {

inline constexpr const char* kRecordName = "manifest.json";

std::string RecordText(const Manifest& manifest);

struct RecordChanges {
  int64_t revision = 0;  // the golden's; 0 if it cannot be read
  std::vector<Finding> findings;
};

// Compares values, so that a record may be reformatted or get other line ends.
RecordChanges CompareRecords(std::string_view golden, std::string_view actual);

}  // namespace rasterd
