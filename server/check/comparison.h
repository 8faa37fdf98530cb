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

// How two files run. Unless one is an animation, each is one frame.
struct Timelines {
  std::array<size_t, 2> frames = {1, 1};
  size_t shown = 0;  // the first frame that the rules do not allow, if there is one
  bool same_times = true;

  [[nodiscard]] bool Agree() const { return frames[0] == frames[1] && same_times; }
};

struct ImagePair {
  std::array<Samples, 2> samples;  // of the frame that is shown
  Timelines timelines;
};

// Decodes the two at once. Throws an Error that names the file.
ImagePair ReadPair(const ImageFile& a, const ImageFile& b, const Rules& rules);

// What came of comparing two images. `compare`, its route and `check` all tell it this way.
struct Comparison {
  bool match = false;
  std::array<std::array<int, 3>, 2> shapes = {};  // the width, height and channels of each
  bool comparable = false;                        // if not, every pixel counts as different
  Timelines timelines;
  Difference difference;
  Bytes picture;  // a PNG of the differences, if it was asked for and they are comparable

  [[nodiscard]] uint64_t Area() const;
  // "12 of 4096 pixels differ (0.29%), by up to 3". It holds no text of the user's.
  [[nodiscard]] std::string Describe() const;
  [[nodiscard]] Json ToJson() const;
};

enum class DiffPicture { kNever, kIfMismatched, kAlways };

Comparison CompareImages(const ImagePair& pair, const Rules& rules, DiffPicture wanted);

// Both steps. Throws an Error that names a file which changes meanwhile.
Comparison CompareImageFiles(const ImageFile& a, const ImageFile& b, const Rules& rules,
                             DiffPicture wanted);

}  // namespace rasterd
