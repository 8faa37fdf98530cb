#include "core/frame/passes/color.h"

#include "core/frame/passes/passes.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/resolve.h"

namespace rasterd {

TileSteps ColorSteps(const Lighting& lighting, Image<Rgba8>& image) {
  const auto draw = [&lighting, &image](TileVisit& visit) {
    auto& [tile, layers, scratch, sums] = visit.worker;
    DrawOpaque(tile);
    PrefetchForWriting(tile.pixels, image);
    layers.Draw(lighting.shading, Blending::kKeep, tile, scratch);
    visit.NoteSeen(ShadeTile(lighting.shading, tile, layers, scratch, sums));
    visit.holds_centres = tile.layout == &LayoutOf(Antialias::kNone) && !layers.HasBlended();
    TilePixels<Rgba8> pixels;
    ResolveTile(tile, sums, lighting.behind_tiles, pixels);
    CopyToImage(tile, pixels.data(), image);
  };
  return {draw, [empty = ResolveEmpty(lighting.behind_tiles), &image](const Box& pixels) {
            FillBox(pixels, empty, image);
          }};
}

std::optional<Pass> ColorPass(const Subject& subject) {
  if (IsTraced(subject)) return std::nullopt;
  return Pass{.stage = "tiles",
              .reads = {ResourceOf<Bins>(), ResourceOf<Lighting>()},
              .writes = {Channel::kColor},
              .on_tiles = [](Drawing& drawing) {
                return ColorSteps(drawing.values.Get<Lighting>(), drawing.frame.color);
              }};
}

}  // namespace rasterd
