#include "core/image/preview.h"

#include <algorithm>

#include "core/base/stopping.h"

namespace rasterd {

void Previewer::Include(const Samples& samples) {
  if (samples.white == 255) return;
  for (int y = 0; y < samples.height; ++y) {
    ThrowIfStopped();
    for (int x = 0; x < samples.width; ++x) {
      for (int channel = 0; channel < std::min(samples.channels, 3); ++channel) {
        const SampleValue value = samples.At(x, y, channel);
        if (value == 0 || !std::isfinite(value)) continue;
        lowest_ = std::min(lowest_, value);
        highest_ = std::max(highest_, value);
      }
    }
  }
}

Image<Rgba8> Previewer::Preview(const Samples& samples) const {
  Image<Rgba8> image(samples.width, samples.height);
  if (samples.white == 255) {
    CopyBytes(samples.values.view, image.pixels.data());
    return image;
  }
  // The lowest value stays clear of the black background.
  constexpr int kDarkest = 48;
  const auto level = [&](SampleValue value) -> uint8_t {
    if (!std::isfinite(value) || (value == 0 && lowest_ > 0) || highest_ < lowest_) return 0;
    const SampleValue part = highest_ > lowest_ ? (value - lowest_) / (highest_ - lowest_) : 1;
    return static_cast<uint8_t>(kDarkest + (255 - kDarkest) * std::clamp<SampleValue>(part, 0, 1));
  };
  for (int y = 0; y < samples.height; ++y) {
    ThrowIfStopped();
    for (int x = 0; x < samples.width; ++x) {
      const auto shown = [&](int channel) {
        return level(samples.At(x, y, std::min(channel, samples.channels - 1)));
      };
      image.At(x, y) = {shown(0), shown(1), shown(2), 255};
    }
  }
  return image;
}

}  // namespace rasterd
