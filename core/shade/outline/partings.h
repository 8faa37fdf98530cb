#pragma once
#include <cstdint>
#include <functional>

#include "core/image/image.h"

namespace rasterd {

struct Sample {
  int x, y;
};

// The pairs of neighbouring samples that a line passes between. In a pair, the second is to the
// right of the first or below it. Threads may add to different rows at once.
class Partings {
 public:
  static constexpr int kMostCounted = 32;

  Partings(int width, int height) : words_(width / kSamplesInWord + 1, height, 0) {}

  void Add(Sample first, Sample second) { Set(words_, {first.x + second.x, first.y + second.y}); }

  // Visits the pairs that start in the rows from `top` up to `end`, and whose line, with its
  // branches, parts at least `count` pairs. That is at most kMostCounted.
  void ForEachOfLongLines(int top, int end, int count,
                          const std::function<void(Sample first, Sample second)>& visit) const;

 private:
  static constexpr int kSamplesInWord = 32;
  using Words = Image<uint64_t>;

  // The sum of its samples, of which one coordinate is odd.
  struct Pair {
    int x, y;

    [[nodiscard]] int Bit() const { return (x & ~1) + (y & 1); }
    bool operator==(const Pair&) const = default;
  };

  static void Set(Words& words, Pair pair) {
    words.At(pair.Bit() >> 6, pair.y >> 1) |= uint64_t{1} << (pair.Bit() & 63);
  }
  // False outside the image.
  static bool Has(const Words& words, Pair pair);

  // `known` holds pairs of long lines, in the rows from `top`.
  [[nodiscard]] bool IsLong(Pair pair, int count, const Words& known, int top) const;

  Words words_;
};

}  // namespace rasterd
