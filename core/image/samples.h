#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/buffer.h"

namespace rasterd {

// Holds every value of every SampleType exactly, 64-bit integers included.
using SampleValue = long double;

struct SampleType {
  std::string_view code;  // NumPy's, without the byte order: "u1", "f4"
  size_t size;
  SampleValue (*load)(const uint8_t* bytes);
};

// Null if there is none.
const SampleType* FindSampleType(std::string_view code);

// The values of a picture or an array, at their full depth.
struct Samples {
  int width = 0;
  int height = 0;
  int channels = 0;
  const SampleType* type = nullptr;
  // A picture is always RGBA, and this is its white: 255 or 65535. An array has 0.
  int white = 0;
  SharedBytes values;  // row by row from the top, in the machine's byte order, maybe unaligned

  [[nodiscard]] bool IsPicture() const { return white != 0; }
  [[nodiscard]] size_t PixelSize() const { return channels * type->size; }
  [[nodiscard]] const uint8_t* Pixel(int x, int y) const {
    return values.view.data() + (size_t{1} * y * width + x) * PixelSize();
  }
  [[nodiscard]] SampleValue At(int x, int y, int channel) const {
    return type->load(Pixel(x, y) + channel * type->size);
  }
};

// A .npy file, or any picture that DecodeImage reads, recognised by content. Throws an Error that
// names the cause; the caller adds the file's name.
Samples ReadSamples(const SharedBytes& file);

// The most memory that ReadSamples takes, from the file's header alone. Throws likewise.
uint64_t MemoryToReadSamples(ByteView file);

}  // namespace rasterd
