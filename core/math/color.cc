#include "core/math/color.h"

#include "core/math/portable.h"

namespace rasterd {

double SrgbToLinear(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : Pow((encoded + 0.055) / 1.055, 2.4);
}

double LinearToSrgb(double linear) {
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * Pow(linear, 1 / 2.4) - 0.055;
}

const std::array<float, 256>& LinearOfSrgb8() {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> values{};
    for (int code = 0; code < 256; ++code) {
      values[code] = static_cast<float>(SrgbToLinear(code / 255.0));
    }
    return values;
  }();
  return table;
}

Color ColorFromSrgb(double r, double g, double b, double alpha) {
  const auto decode = [](double value) { return static_cast<float>(SrgbToLinear(value)); };
  return {decode(r), decode(g), decode(b), static_cast<float>(alpha)};
}

Color ColorFromSrgb(Rgba8 pixel) {
  const std::array<float, 256>& linear = LinearOfSrgb8();
  return {linear[pixel.r], linear[pixel.g], linear[pixel.b], static_cast<float>(pixel.a) / 255};
}

Rgba8 ToSrgb8(Vec3f linear) {
  static const auto least_of_code = [] {
    std::array<float, 256> least{};
    for (int code = 1; code < 256; ++code) {
      least[code] = static_cast<float>(SrgbToLinear((code - 0.5) / 255));
    }
    return least;
  }();
  const auto encode = [](float value) {
    int code = 0;
    for (int step = 128; step > 0; step /= 2)
      code += value >= least_of_code[code + step] ? step : 0;
    return static_cast<uint8_t>(code);
  };
  return {encode(linear.x), encode(linear.y), encode(linear.z), 255};
}

}  // namespace rasterd
