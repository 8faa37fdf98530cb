#pragma once
#include <string>
#include <vector>

#include "core/output/frame.h"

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

// Of the stages before shading.
Picture PaintVertices(const Frame& frame);
Picture PaintClip(const Frame& frame);
Picture PaintCull(const Frame& frame);
Picture PaintWireframe(const Frame& frame);
Picture PaintBins(const Frame& frame);
Picture PaintBlocks(const Frame& frame);
Picture PaintOverdraw(const Frame& frame);
Picture PaintZbuffer(const Frame& frame);

// Of the visible surface. The first three need Frame::triangle_id too.
Picture PaintUv(const Frame& frame);
Picture PaintMip(const Frame& frame);
Picture PaintAlbedo(const Frame& frame);
Picture PaintBarycentric(const Frame& frame);
Picture PaintTriangleId(const Frame& frame);
Picture PaintNormal(const Frame& frame);
Picture PaintDepth(const Frame& frame);
Picture PaintColor(const Frame& frame);

}  // namespace rasterd
