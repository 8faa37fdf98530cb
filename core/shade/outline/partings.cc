#include "core/shade/outline/partings.h"

#include <algorithm>
#include <array>

namespace rasterd {

bool Partings::IsLong(Sample first, Sample second, int count) const {
  // A pair goes by the sum of its samples, of which one coordinate is odd.
  std::array<Sample, kMostCounted> found;
  found[0] = {first.x + second.x, first.y + second.y};
  int size = 1;
  const auto follow = [&](int x, int y) {
    const int bit = (x & ~1) + (y & 1);
    if (size == count || x < 0 || y < 0 || bit / 64 >= words_.width || y / 2 >= words_.height)
      return;
    if ((words_.At(bit / 64, y / 2) >> bit % 64 & 1) == 0) return;
    const auto is_it = [&](Sample other) { return other.x == x && other.y == y; };
    if (std::none_of(found.begin(), found.begin() + size, is_it)) found[size++] = {x, y};
  };
  for (int next = 0; next < size && size < count; ++next) {
    const auto [x, y] = found[next];
    for (const int way : {-1, 1}) {
      follow(x + 2 * way * (y & 1), y + 2 * way * (x & 1));
      follow(x + way, y - 1);
      follow(x + way, y + 1);
    }
  }
  return size == count;
}

}  // namespace rasterd
