#pragma once
#include <array>
#include <string>

#include "core/image/compare.h"
#include "proto/json/value.h"
#include "server/check/rules.h"

namespace rasterd {

struct ImageFile {
  std::string name;  // for messages
  SharedBytes bytes;
};

// Decodes the two at once. Throws an Error that names the file.
std::array<Samples, 2> ReadPair(const ImageFile& a, const ImageFile& b);

// What came of comparing two images. `compare`, its route and `check` all tell it this way.
struct Comparison {
  bool match = false;
  std::array<std::array<int, 3>, 2> shapes = {};  // the width, height and channels of each
  bool comparable = false;                        // if not, every pixel counts as different
  Difference difference;
  Bytes picture;  // a PNG of the differences, if it was asked for and they are comparable

  [[nodiscard]] uint64_t Area() const;
  // "12 of 4096 pixels differ (0.29%), by up to 3". It holds no text of the user's.
  [[nodiscard]] std::string Describe() const;
  [[nodiscard]] Json ToJson() const;
};

enum class DiffPicture { kNever, kIfMismatched, kAlways };

Comparison CompareImages(const std::array<Samples, 2>& pair, const Rules& rules,
                         DiffPicture wanted);

// Both steps. Throws an Error that names a file which changes meanwhile.
Comparison CompareImageFiles(const ImageFile& a, const ImageFile& b, const Rules& rules,
                             DiffPicture wanted);

}  // namespace rasterd
