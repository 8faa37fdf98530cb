#pragma once
#include <string_view>

#include "core/image/image.h"
#include "core/math/color.h"

// A small stroked font: lower-case letters, digits and ".,:;-+_". Anything else is a space.
namespace rasterd {

struct Pen {
  float height;  // of a digit, in pixels
  float stroke;  // in pixels
  Rgba8 color;
};

int TextWidth(std::string_view text, const Pen& pen);

// Draws from `left`, on the line above row `baseline`. What is outside the image is left out.
void DrawText(std::string_view text, const Pen& pen, int left, int baseline, Image<Rgba8>& image);

}  // namespace rasterd
