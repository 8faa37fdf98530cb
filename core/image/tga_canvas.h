#pragma once
#include <span>

#include "core/image/decode.h"

namespace rasterd {

// Pixels that become an image file where they lie: an uncompressed TGA, which costs next to nothing
// to decode.
class TgaCanvas {
 public:
  TgaCanvas() = default;
  // Leaves the pixels uninitialized.
  explicit TgaCanvas(ImageSize size);
  // As DecodeImage does.
  static TgaCanvas Decode(ByteView file);

  [[nodiscard]] bool IsEmpty() const { return memory_.empty(); }
  [[nodiscard]] int Width() const { return size_.width; }
  [[nodiscard]] int Height() const { return size_.height; }
  [[nodiscard]] std::span<const Rgba8> Pixels() const { return std::span(memory_).subspan(kLead); }
  [[nodiscard]] Rgba8& At(int x, int y) { return memory_[PlaceOf(x, y)]; }
  [[nodiscard]] Rgba8 At(int x, int y) const { return memory_[PlaceOf(x, y)]; }

  SharedBytes TakeFile() &&;

 private:
  static constexpr size_t kLead = 5;  // pixels' worth of room for the header

  [[nodiscard]] size_t PlaceOf(int x, int y) const {
    return kLead + size_t{1} * y * size_.width + x;
  }

  ImageSize size_;
  Buffer<Rgba8> memory_;
};

}  // namespace rasterd
