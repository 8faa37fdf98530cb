#pragma once
#include <functional>
#include <span>
#include <string_view>

#include "core/inspect/pictures/pictures.h"

namespace rasterd {

struct Panel {
  std::string_view name;
  std::function<Picture(const Frame& frame)> paint;
};

// The panels in rows of four, each with its name, counts and legend. They are scaled by a whole
// factor to at most 512 pixels a side, so the sheet's size is bounded whatever the frame's.
Image<Rgba8> DrawSheet(const Frame& frame, std::span<const Panel> panels);

}  // namespace rasterd
