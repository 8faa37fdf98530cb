#include "core/image/channels.h"

#include <algorithm>

namespace rasterd {

ChannelLayout ChannelLayout::Greys(int levels) {
  ChannelLayout layout = {Model::kPalette};
  for (int i = 0; i < levels; ++i) {
    const auto grey = static_cast<uint8_t>(i * 255 / (levels - 1));
    layout.palette[i] = {grey, grey, grey, 255};
  }
  return layout;
}

int ChannelLayout::ColorChannels() const {
  return model == Model::kPalette ? 1 : model == Model::kRgb ? 3 : 4;
}

void ChannelLayout::Store(int channel, const uint8_t* values, size_t step,
                          std::span<Rgba8> pixels) const {
  const auto for_each = [&](const auto& store) {
    for (size_t x = 0; x < pixels.size(); ++x) store(pixels[x], values[x * step]);
  };
  const uint8_t flip = model == Model::kInks ? 255 : 0;
  if (channel > ColorChannels()) return;
  if (channel == ColorChannels()) {
    for_each([](Rgba8& pixel, uint8_t value) { pixel.a = value; });
  } else if (model == Model::kPalette) {
    for_each([&](Rgba8& pixel, uint8_t value) { pixel = palette[value]; });
  } else if (channel == 0) {
    for_each([=](Rgba8& pixel, uint8_t value) {
      pixel = {static_cast<uint8_t>(value ^ flip), 0, 0, 255};
    });
  } else if (channel == 1) {
    for_each([=](Rgba8& pixel, uint8_t value) { pixel.g = value ^ flip; });
  } else if (channel == 2) {
    for_each([=](Rgba8& pixel, uint8_t value) { pixel.b = value ^ flip; });
  } else {
    for_each([=](Rgba8& pixel, uint8_t value) { pixel = WithBlackInk(pixel, value ^ flip); });
  }
}

void RemoveMatte(std::span<Rgba8> pixels, int matte) {
  for (Rgba8& pixel : pixels) {
    const int alpha = pixel.a;
    if (alpha == 0 || alpha == 255) continue;
    for (uint8_t* value : {&pixel.r, &pixel.g, &pixel.b}) {
      *value = std::clamp((*value * 255 - matte * (255 - alpha) + alpha / 2) / alpha, 0, 255);
    }
  }
}

}  // namespace rasterd
