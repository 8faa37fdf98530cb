#pragma once
#include "core/frame/frame.h"

namespace rasterd {

// What DrawSheet needs of a frame.
Channels SheetChannels();

// Every picture, in rows of four, each with its name, counts and legend. They are scaled by a whole
// factor to at most 512 pixels a side, so the sheet's size is bounded whatever the frame's.
Image<Rgba8> DrawSheet(const Frame& frame);

}  // namespace rasterd
