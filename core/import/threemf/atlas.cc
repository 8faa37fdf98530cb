#include "core/import/threemf/atlas.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"
#include "core/import/map_baker.h"

namespace rasterd {
namespace {

constexpr size_t kSmallestCell = 4;
constexpr size_t kMostColumns = kMaxImageSide / kSmallestCell;

}  // namespace

const size_t TriangleAtlas::kMostTriangles = kMostColumns * kMostColumns;

TriangleAtlas::TriangleAtlas(size_t triangles, size_t usual_side, size_t largest_cell)
    : triangles_(triangles),
      columns_(static_cast<size_t>(std::ceil(std::sqrt(triangles)))),
      cell_(std::clamp(usual_side / columns_, kSmallestCell, largest_cell)) {}

TextureMap TriangleAtlas::PaintRows(std::string_view name, const RowPainter& painter) const {
  TgaCanvas canvas({static_cast<int>(Width()), static_cast<int>(Height())});
  const auto span = static_cast<float>(cell_ - 1);
  ParallelRanges(Height(), kSmallestCell * kSmallestCell, [&](size_t top, size_t bottom) {
    for (size_t y = top; y < bottom; ++y) {
      Rgba8* row = &canvas.At(0, static_cast<int>(y));
      const float c = static_cast<float>(y % cell_) / span;
      for (size_t column = 0; column < columns_; ++column) {
        const size_t triangle = std::min(y / cell_ * columns_ + column, triangles_ - 1);
        painter(triangle, c, {row + column * cell_, cell_});
      }
    }
  });
  // Mip levels would mix neighbouring cells.
  return {.image = WrapPixels(std::string(name), std::move(canvas)),
          .sampler = {Wrap::kClamp, Wrap::kClamp, TexelFilter::kLinear, TexelFilter::kLinear,
                      MipFilter::kNone}};
}

// A triangle's corners are the centres of three corner texels of its cell.
Vec2f TriangleAtlas::UvOf(size_t triangle, size_t corner) const {
  const size_t x = triangle % columns_ * cell_ + (corner == 1 ? cell_ - 1 : 0);
  const size_t y = triangle / columns_ * cell_ + (corner == 2 ? cell_ - 1 : 0);
  return {(static_cast<float>(x) + 0.5F) / static_cast<float>(Width()),
          (static_cast<float>(y) + 0.5F) / static_cast<float>(Height())};
}

}  // namespace rasterd
