#pragma once
#include <string_view>
#include <type_traits>

#include "core/base/buffer.h"
#include "core/image/encode.h"

namespace rasterd {

// An image as NumPy sees it.
struct Array {
  template <class T>
  static Array Of(const Image<T>& image, std::shared_ptr<const void> owner = nullptr) {
    constexpr bool kBytes = sizeof(T) == 1 || std::is_same_v<T, Rgba8>;
    constexpr bool kFloats =
        std::is_same_v<T, float> || std::is_same_v<T, Vec2f> || std::is_same_v<T, Vec3f>;
    const ByteView bytes(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                         image.pixels.size() * sizeof(T));
    return {kBytes    ? "|u1"
            : kFloats ? "<f4"
                      : "<u4",
            image.width,
            image.height,
            sizeof(T) / (kBytes ? 1 : 4),
            {bytes, std::move(owner)}};
  }

  [[nodiscard]] Bytes Encode() const {
    return EncodeNpy(values.view, dtype, width, height, channels);
  }

  [[nodiscard]] std::string Header() const { return NpyHeader(dtype, width, height, channels); }

  std::string_view dtype;
  int width;
  int height;
  int channels;
  SharedBytes values;
};

}  // namespace rasterd
