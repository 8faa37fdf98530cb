#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/math/color.h"

namespace rasterd {

// What the channels of a TIFF or PSD image mean. The one after the colour's is alpha.
struct ChannelLayout {
  enum class Model {
    kPalette,
    kRgb,
    kInks,          // cyan, magenta, yellow and black
    kInvertedInks,  // likewise, where 255 is no ink
  };

  // A palette of `levels` greys, from black to white.
  static ChannelLayout Greys(int levels = 256);

  [[nodiscard]] int ColorChannels() const;
  // Puts one channel's values, which lie `step` bytes apart, into some pixels. A pixel's channels
  // must come in order. Any after alpha are ignored.
  void Store(int channel, const uint8_t* values, size_t step, std::span<Rgba8> pixels) const;

  Model model = Model::kRgb;
  std::array<Rgba8, 256> palette{};
};

// `light` is the share that the ink leaves, of 255. The result is opaque.
inline Rgba8 WithBlackInk(Rgba8 color, int light) {
  const auto darken = [=](int value) { return static_cast<uint8_t>((value * light + 127) / 255); };
  return {darken(color.r), darken(color.g), darken(color.b), 255};
}

// Recovers the colours of pixels that were blended, by their alpha, over this grey.
void RemoveMatte(std::span<Rgba8> pixels, int matte);

}  // namespace rasterd
