#pragma once
#include <bit>
#include <cstdint>

#include "core/image/image.h"

namespace rasterd {

struct Sample {
  int x, y;
};

// The pairs of neighbouring samples that a line passes between. In a pair, the second is to the
// right of the first or below it. Threads may add to different rows at once.
class Partings {
 public:
  Partings(int width, int height) : words_(width / kSamplesInWord + 1, height, 0) {}

  void Add(Sample first, Sample second) {
    const int bit = 2 * first.x + second.y - first.y;
    words_.At(bit / 64, first.y) |= uint64_t{1} << bit % 64;
  }

  // Calls visit(first, second) for the pairs that start in a row.
  template <class Visit>
  void ForEachInRow(int y, const Visit& visit) const {
    for (int word = 0; word < words_.width; ++word) {
      for (uint64_t bits = words_.At(word, y); bits != 0; bits &= bits - 1) {
        const int bit = 64 * word + std::countr_zero(bits);
        visit(Sample{bit / 2, y}, Sample{bit / 2 + 1 - bit % 2, y + bit % 2});
      }
    }
  }

  // Whether the line through a pair, with its branches, parts at least `count` pairs.
  // `count` is at most kMostCounted.
  [[nodiscard]] bool IsLong(Sample first, Sample second, int count) const;

  static constexpr int kMostCounted = 32;

 private:
  static constexpr int kSamplesInWord = 32;

  Image<uint64_t> words_;
};

}  // namespace rasterd
