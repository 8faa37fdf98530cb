#pragma once
#include <cstdint>
#include <span>

#include "core/base/buffer.h"

namespace rasterd::gltf {

enum class Component {
  kByte = 5120,
  kUnsignedByte = 5121,
  kShort = 5122,
  kUnsignedShort = 5123,
  kInt = 5124,  // not of the format, but exporters write it for indices
  kUnsignedInt = 5125,
  kFloat = 5126,
};

// 0 for a value that is no Component.
size_t SizeOf(Component component);
// The value that stands for 1 in a normalized accessor.
float LargestOf(Component component);

// `count` elements of `width` components each, all inside `bytes`. Absent if `count` is 0.
struct Accessor {
  SharedBytes bytes;
  size_t count = 0;
  size_t stride = 0;
  size_t width = 1;
  Component component = Component::kFloat;
  bool normalized = false;

  // Writes `out_width` floats for each element in `picks`, or for each element if there are no
  // picks. Components that the accessor lacks are 1.
  void ReadFloats(std::span<const uint32_t> picks, size_t out_width, float* out) const;

  // As a type made of floats.
  template <class T>
  [[nodiscard]] Buffer<T> Read(std::span<const uint32_t> picks = {}) const {
    if (count == 0) return {};
    Buffer<T> values(picks.empty() ? count : picks.size());
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be float itself
    ReadFloats(picks, sizeof(T) / sizeof(float), reinterpret_cast<float*>(values.data()));
    return values;
  }

  // The first component of each element. Floats give the largest index.
  [[nodiscard]] Buffer<uint32_t> ReadIndices() const;
};

}  // namespace rasterd::gltf
