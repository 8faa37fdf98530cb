#pragma once
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/image/perception.h"
#include "core/image/samples.h"

// The two ways in which Compare reads an image. Both give Width, Height, Color and StepTo: the
// largest step in any channel of a pixel.
namespace rasterd {

// For two pictures with samples of type T. Loops over these functions vectorize.
template <class T>
class PictureSide {
 public:
  using Step = int;

  PictureSide(const Samples& own, const Samples& /*other*/)
      : values_(own.values.view.data()), width_(own.width), height_(own.height) {}

  [[nodiscard]] int Width() const { return width_; }
  [[nodiscard]] int Height() const { return height_; }

  [[nodiscard]] perception::Rgba Color(ptrdiff_t x, ptrdiff_t y) const {
    const auto part = [&](int channel) {
      return static_cast<float>(At(x, y, channel)) * (1.0F / kWhite);
    };
    return {part(0), part(1), part(2), part(3)};
  }

  [[nodiscard]] Step StepTo(const PictureSide& other, ptrdiff_t x, ptrdiff_t y,
                            bool& /*non_finite*/) const {
    const auto step = [&](int channel) {
      return std::abs(At(x, y, channel) - other.At(x, y, channel));
    };
    return std::max(std::max(step(0), step(1)), std::max(step(2), step(3)));
  }

 private:
  using Pixel = std::conditional_t<sizeof(T) == 1, uint32_t, uint64_t>;
  static constexpr int kWhite = std::numeric_limits<T>::max();

  [[nodiscard]] int At(ptrdiff_t x, ptrdiff_t y, int channel) const {
    Pixel pixel = 0;
    std::memcpy(&pixel, values_ + (y * width_ + x) * sizeof pixel, sizeof pixel);
    return static_cast<int>(pixel >> (8 * sizeof(T) * channel) & kWhite);
  }

  const uint8_t* values_;
  int width_;
  int height_;
};

// For any other pair.
class AnySide {
 public:
  using Step = double;

  AnySide(const Samples& own, const Samples& other)
      : own_(own),
        white_(std::max(own.white, other.white)),
        channels_(white_ != 0 ? 4 : own.channels),
        gain_(own.IsPicture() ? white_ / own.white : 1) {}

  [[nodiscard]] int Width() const { return own_.width; }
  [[nodiscard]] int Height() const { return own_.height; }

  // One side must be a picture.
  [[nodiscard]] perception::Rgba Color(int x, int y) const {
    const auto part = [&](int channel) { return static_cast<float>(At(x, y, channel) / white_); };
    return {part(0), part(1), part(2), part(3)};
  }

  // Sets `non_finite` where NaN or an infinity meets another value, which is no step.
  [[nodiscard]] Step StepTo(const AnySide& other, int x, int y, bool& non_finite) const {
    SampleValue largest = 0;
    for (int channel = 0; channel < channels_; ++channel) {
      const SampleValue a = At(x, y, channel);
      const SampleValue b = other.At(x, y, channel);
      if (std::isfinite(a) && std::isfinite(b)) {
        largest = std::max(largest, std::abs(a - b));
      } else if (a != b && !(std::isnan(a) && std::isnan(b))) {
        non_finite = true;
      }
    }
    return static_cast<Step>(std::min<SampleValue>(largest, DBL_MAX));
  }

 private:
  [[nodiscard]] SampleValue At(int x, int y, int channel) const {
    if (own_.channels == channels_) return own_.At(x, y, channel) * gain_;
    if (channel == 3) return own_.channels == 2 ? own_.At(x, y, 1) : white_;
    return own_.At(x, y, own_.channels == 3 ? channel : 0);
  }

  const Samples& own_;
  int white_;
  int channels_;
  int gain_;
};

}  // namespace rasterd
