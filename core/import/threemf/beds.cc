#include "core/import/threemf/beds.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/import/scanner.h"

namespace rasterd {
namespace {

bool HasSeveralBeds(std::string_view application) {
  Scanner scanner(Trim(application));
  std::pair<int64_t, int64_t> version;
  return scanner.Take("PrusaSlicer-") && scanner.ReadInteger(version.first) && scanner.Take('.') &&
         scanner.ReadInteger(version.second) && version >= std::pair<int64_t, int64_t>(2, 9);
}

}  // namespace

std::optional<BedGrid> BedGrid::Of(std::string_view application, std::string_view shape) {
  if (!HasSeveralBeds(application)) return std::nullopt;
  BedGrid grid;
  // Such as "0x0,250x0,250x210,0x210".
  Scanner scanner(Trim(shape));
  for (Vec3 corner{};
       scanner.ReadDecimal(corner.x) && scanner.Take('x') && scanner.ReadDecimal(corner.y);
       scanner.Take(',')) {
    ThrowIfStopped();
    grid.first_.Add(corner);
  }
  return grid.first_.IsEmpty() ? std::nullopt : std::optional(grid);
}

uint32_t BedGrid::BedUnder(const Bounds& box) const {
  // The beds' columns and rows, and the gap between them, are the slicer's.
  constexpr std::array<std::pair<int, int>, 9> kPlaces = {
      {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {2, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}}};
  const Vec3 size = first_.Size();
  const double gap = std::min(100.0, 0.3 * Length(size));
  for (uint32_t bed = 0; bed < kPlaces.size(); ++bed) {
    const Vec3 offset = {kPlaces[bed].first * (size.x + gap), kPlaces[bed].second * (size.y + gap),
                         0};
    const Vec3 low = first_.low + offset;
    const Vec3 high = first_.high + offset;
    if (box.low.x < high.x && box.high.x > low.x && box.low.y < high.y && box.high.y > low.y) {
      return bed + 1;
    }
  }
  return 0;
}

}  // namespace rasterd
