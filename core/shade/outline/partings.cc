#include "core/shade/outline/partings.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/error.h"

namespace rasterd {

inline bool Partings::Has(const Words& words, Pair pair) {
  const int word = pair.Bit() >> 6;
  const int row = pair.y >> 1;
  return word >= 0 && row >= 0 && word < words.width && row < words.height &&
         (words.At(word, row) >> (pair.Bit() & 63) & 1) != 0;
}

bool Partings::IsLong(Pair pair, int count, const Words& known, int top) const {
  std::array<Pair, kMostCounted> found;
  found[0] = pair;
  int size = 1;
  for (int next = 0; next < size; ++next) {
    const auto [x, y] = found[next];
    const Pair ahead = {2 * (y & 1), 2 * (x & 1)};
    for (const Pair other :
         {Pair{x - ahead.x, y - ahead.y}, Pair{x - 1, y - 1}, Pair{x + 1, y - 1},
          Pair{x - 1, y + 1}, Pair{x + 1, y + 1}, Pair{x + ahead.x, y + ahead.y}}) {
      if (!Has(words_, other)) continue;
      if (Has(known, {other.x, other.y - 2 * top})) return true;
      if (std::count(found.begin(), found.begin() + size, other) == 0) found[size++] = other;
      if (size >= count) return true;
    }
  }
  return false;
}

void Partings::ForEachOfLongLines(int top, int end, int count,
                                  const std::function<void(Sample, Sample)>& visit) const {
  Words known(words_.width, end - top, 0);
  for (int y = top; y < end; ++y) {
    ThrowIfStopped();
    for (int word = 0; word < words_.width; ++word) {
      for (uint64_t bits = words_.At(word, y); bits != 0; bits &= bits - 1) {
        const int bit = 64 * word + std::countr_zero(bits);
        const Sample first = {bit / 2, y};
        const Sample second = {first.x + 1 - bit % 2, y + bit % 2};
        const Pair pair = {first.x + second.x, first.y + second.y};
        if (!IsLong(pair, count, known, top)) continue;
        Set(known, {pair.x, pair.y - 2 * top});
        visit(first, second);
      }
    }
  }
}

}  // namespace rasterd
