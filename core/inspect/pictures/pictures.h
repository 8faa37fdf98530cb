#pragma once
#include <span>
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

struct Painter {
  Channel channel;
  Picture (*paint)(const Frame& frame);
  Channels also_reads;

  [[nodiscard]] Channels Reads() const { return Only(channel) | also_reads; }
};

// One for each buffer that has a picture, in the order of the sheet.
std::span<const Painter> AllPainters();

// The channel must have a picture.
const Painter& PainterOf(Channel channel);

}  // namespace rasterd
