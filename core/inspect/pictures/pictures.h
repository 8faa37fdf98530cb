#pragma once
#include <string>
#include <vector>

#include "core/frame/frame.h"

// Buffers as people look at them. Each has the frame's size, and is clear where it has no value.
namespace rasterd {

struct LegendKey {
  Rgba8 color;
  std::string label;
};

struct Picture {
  Image<Rgba8> image;
  // For the sheet, in lower case.
  std::string summary;
  std::vector<LegendKey> keys;
  std::string ramp_low, ramp_high;  // the ends of Ramp, if the picture uses it
  bool is_dots = false;             // which must not fade when the picture is scaled down
};

// Of the images of the main pass. Each Stage has a function of its own.
Picture PaintTriangleId(const Frame& frame);
Picture PaintNormal(const Frame& frame);
Picture PaintDepth(const Frame& frame);
Picture PaintColor(const Frame& frame);

}  // namespace rasterd
