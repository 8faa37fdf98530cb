#include <gtest/gtest.h>

#include <memory>
#include <numbers>

#include "core/raster/geometry.h"
#include "core/raster/tile.h"
#include "tests/support/scenes.h"

namespace rasterd {
namespace {

// In pixels, counted by samples.
double CoveredArea(const Item& item, double pixel_scale) {
  View view = PixelView(128, 128);
  view.pixel_scale = pixel_scale;
  const Viewport viewport(view, {});
  Geometry geometry;
  const Bins& bins = geometry.Run(DrawList({&item, 1}, Cull::kAuto), viewport, {});
  const auto tile = std::make_unique<Tile>();
  double area = 0;
  for (int index = 0; index < viewport.TileCount(); ++index) {
    tile->Load(viewport, bins, index);
    DrawOpaque(*tile);
    for (const Slot slot : tile->slots) area += slot == kEmptySlot ? 0 : 0.25;
  }
  return area;
}

Item Point(float size) {
  return ItemOf(SoupOf({{60.3F, 70.6F, -1}}, Topology::kPoints), {.point_size = size});
}

// It is 100 pixels long, and passes through 81 columns.
Item Segment(float width) {
  return ItemOf(SoupOf({{20.3F, 30.6F, -1}, {100.3F, 90.6F, -1}}, Topology::kLines),
                {.line_width = width});
}

double DiscArea(double diameter) { return std::numbers::pi * diameter * diameter / 4; }

TEST(Strokes, FollowTheScaleOfTheGrid) {
  for (const double scale : {0.5, 1.0, 2.5}) {
    EXPECT_NEAR(CoveredArea(Point(20), scale) / DiscArea(20 * scale), 1, 0.02);
    EXPECT_NEAR(CoveredArea(Segment(8), scale) / (800 * scale + DiscArea(8 * scale)), 1, 0.02);
  }
}

TEST(Strokes, StandInForOnePixelOnlyOnAFinerGrid) {
  EXPECT_EQ(CoveredArea(Point(0), 3), 9);
  EXPECT_NEAR(CoveredArea(Segment(0), 3), 300 + DiscArea(3), 5);
  for (const double scale : {0.5, 1.0}) {
    EXPECT_EQ(CoveredArea(Point(0), scale), 1);
    EXPECT_EQ(CoveredArea(Segment(0), scale), 81);
  }
}

TEST(Strokes, AreOnePixelOnAGridWithoutAScale) {
  EXPECT_EQ(CoveredArea(Point(20), 0), 1);
  EXPECT_EQ(CoveredArea(Segment(8), 0), 81);
}

}  // namespace
}  // namespace rasterd
