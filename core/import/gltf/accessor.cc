#include "core/import/gltf/accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/base/stopping.h"

namespace rasterd::gltf {
namespace {

// Calls `visit` with a value of the component's type, unless it has none.
template <class Visit>
void WithType(Component component, const Visit& visit) {
  if (component == Component::kByte) visit(int8_t{});
  if (component == Component::kUnsignedByte) visit(uint8_t{});
  if (component == Component::kShort) visit(int16_t{});
  if (component == Component::kUnsignedShort) visit(uint16_t{});
  if (component == Component::kInt) visit(int32_t{});
  if (component == Component::kUnsignedInt) visit(uint32_t{});
  if (component == Component::kFloat) visit(float{});
}

}  // namespace

size_t SizeOf(Component component) {
  size_t size = 0;
  WithType(component, [&](auto value) { size = sizeof value; });
  return size;
}

float LargestOf(Component component) {
  float largest = 1;
  WithType(component, [&]<class T>(T) {
    if (std::is_integral_v<T>) largest = static_cast<float>(std::numeric_limits<T>::max());
  });
  return largest;
}

void Accessor::ReadFloats(std::span<const uint32_t> picks, size_t out_width, float* out) const {
  if (component == Component::kFloat && picks.empty() && width == out_width &&
      stride == width * sizeof(float)) {
    CopyBytes(bytes.view.first(count * stride), out);
    return;
  }
  const bool scaled = normalized && component != Component::kFloat;
  const float largest = LargestOf(component);
  WithType(component, [&](auto value) {
    ForEachIndex(picks.empty() ? count : picks.size(), [&](size_t i) {
      const uint8_t* element = bytes.view.data() + (picks.empty() ? i : picks[i]) * stride;
      for (size_t c = 0; c < std::min(width, out_width); ++c) {
        std::memcpy(&value, element + c * sizeof value, sizeof value);
        const auto number = static_cast<float>(value);
        *out++ = scaled ? std::max(number / largest, -1.0F) : number;
      }
      for (size_t c = width; c < out_width; ++c) *out++ = 1;
    });
  });
}

Buffer<uint32_t> Accessor::ReadIndices() const {
  Buffer<uint32_t> indices(count);
  if (component == Component::kUnsignedInt && stride == sizeof(uint32_t) && count > 0) {
    CopyBytes(bytes.view.first(count * stride), indices.data());
    return indices;
  }
  WithType(component, [&]<class T>(T value) {
    ForEachIndex(count, [&](size_t i) {
      std::memcpy(&value, bytes.view.data() + i * stride, sizeof value);
      indices[i] = std::is_integral_v<T> ? static_cast<uint32_t>(value) : UINT32_MAX;
    });
  });
  return indices;
}

}  // namespace rasterd::gltf
