#include "core/scene/colormap.h"

#include <array>
#include <memory>

#include "core/scene/colormap_tables.h"

namespace rasterd {
namespace {

Rgba8 ColorAt(Colormap colormap, int step) {
  namespace table = colormap_table;
  constexpr std::array kTables = {table::kViridis, table::kPlasma, table::kMagma,   table::kInferno,
                                  table::kCividis, table::kTurbo,  table::kCoolwarm};
  static_assert(kTables.size() == static_cast<size_t>(Colormap::kGray));
  const auto gray = static_cast<uint8_t>(step);
  return colormap == Colormap::kGray ? Rgba8{gray, gray, gray, 255}
                                     : ColorInTable(kTables[static_cast<size_t>(colormap)], step);
}

}  // namespace

TextureMap MakeColormap(Colormap colormap) {
  Image<Rgba8> image(256, 1);
  for (int step = 0; step < image.width; ++step) image.At(step, 0) = ColorAt(colormap, step);
  return {.texture = std::make_shared<const Texture>(MakeTexture(image, ColorSpace::kSrgb)),
          .sampler = {Wrap::kClamp, Wrap::kClamp, TexelFilter::kNearest, TexelFilter::kNearest,
                      MipFilter::kNone}};
}

}  // namespace rasterd
