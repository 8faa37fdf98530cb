#include "core/trace/light_band.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"

namespace rasterd {
namespace {

// Rows have room for the last vector to run over, and a tile for running past the margin below.
constexpr int kSpareColumns = 16;
constexpr int kSpareRows = 32;

std::vector<BandPlane*> PlanesOf(
    LightBand& band, const std::array<bool, static_cast<size_t>(Noisy::kCount)>& parts) {
  std::vector<BandPlane*> planes = {&band.lit, &band.covered};
  const auto add = [&](BandPlanes& three) {
    for (BandPlane& plane : three) planes.push_back(&plane);
  };
  for (BandPlanes* three : {&band.emitted, &band.unlit, &band.normals, &band.positions})
    add(*three);
  for (size_t part = 0; part < parts.size(); ++part) {
    if (!parts[part]) continue;
    add(band.noisy[part].light);
    add(band.noisy[part].detail);
    planes.push_back(&band.noisy[part].variance);
  }
  return planes;
}

}  // namespace

LightBand::LightBand(int picture_width, int picture_rows,
                     const std::array<bool, static_cast<size_t>(Noisy::kCount)>& parts)
    : width(picture_width), rows(picture_rows) {
  const std::vector<BandPlane*> planes = PlanesOf(*this, parts);
  ParallelFor(planes.size(), [&](size_t i) {
    *planes[i] = BandPlane(width + 2 * kFilterReach + kSpareColumns,
                           rows + 2 * kFilterReach + kSpareRows, 0);
  });
}

void LightBand::Advance() {
  std::array<bool, static_cast<size_t>(Noisy::kCount)> parts{};
  std::ranges::transform(noisy, parts.begin(),
                         [](const NoisyLight& part) { return !part.variance.IsEmpty(); });
  const std::vector<BandPlane*> planes = PlanesOf(*this, parts);
  ParallelFor(planes.size(), [&](size_t i) {
    float* end = planes[i]->Row(planes[i]->height);
    std::fill(std::copy(planes[i]->Row(rows), end, planes[i]->Row(0)), end, 0.0F);
  });
  top += rows;
}

}  // namespace rasterd
