#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/compare/driver.h"

// What rasterd and rasterd-gpu say to each other, over the socket that is the worker's standard
// input. They are built together, so structs go as their bytes.
namespace rasterd {

// Raise it with any change here or in driver.h. It is the worker's one argument.
inline constexpr const char* kGpuProtocol = "protocol-1";

enum class GpuCommand : uint32_t {
  kOpen,     // forgets the textures; the answer is a GpuStatus and GpuLimits
  kTexture,  // then a TextureHeader and its texels
  kBegin,    // then a GpuPass
  kDraw,     // then a DrawHeader and its corners
  kFinish,   // for each of a pixel's samples, the answer has a GpuStatus and a plane of them
};

// As in Texture.
struct TextureHeader {
  int32_t width, height, levels;
  std::array<int32_t, Texture::kMaxLevels> level_start;
  uint32_t texel_count;
};

struct DrawHeader {
  GpuMaterial material;
  uint32_t corner_count;
};

// After a failure, the worker ends.
struct GpuStatus {
  std::array<char, 512> failure;  // empty, or a clause ended by a zero
};

template <class T>
auto RawBytes(std::span<T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  using Byte = std::conditional_t<std::is_const_v<T>, const uint8_t, uint8_t>;
  return std::span(reinterpret_cast<Byte*>(values.data()), values.size_bytes());
}

template <class T>
auto RawBytesOf(T& value) {
  return RawBytes(std::span<T>(&value, 1));
}

}  // namespace rasterd
