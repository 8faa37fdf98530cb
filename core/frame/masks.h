#pragma once
#include <bit>
#include <cstdint>
#include <vector>

namespace rasterd {

// Pixels that follow each other when an image is read column by column, as COCO does: pixel (x, y)
// is number x * height + y.
struct PixelRun {
  uint32_t begin;
  uint32_t end;

  bool operator==(const PixelRun&) const = default;
};

// A set of pixels. Its runs rise, and neither touch nor are empty.
struct Mask {
  // The run must not start before the last one's end.
  void Append(PixelRun run) {
    if (!runs.empty() && runs.back().end == run.begin) {
      runs.back().end = run.end;
    } else {
      runs.push_back(run);
    }
  }

  // The pixels `first` + i, for each bit i that is set.
  void AppendBits(uint64_t bits, uint32_t first) {
    while (bits != 0) {
      const int begin = std::countr_zero(bits);
      const int end = begin + std::countr_one(bits >> begin);
      Append({first + begin, first + end});
      bits = end == 64 ? 0 : bits >> end << end;
    }
  }

  std::vector<PixelRun> runs;
};

// The pixels at whose centres each object is.
struct ObjectMasks {
  struct OfObject {
    Mask visible;
    Mask amodal;  // as if no other object hid it
  };

  std::vector<OfObject> objects;  // as Scene::objects
};

}  // namespace rasterd
