// The filters are those of the extension's appendix B. The library's own differ between CPUs.
#include "core/import/gltf/meshopt.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/base/interrupt.h"
#include "core/base/stopping.h"
#include "core/import/gltf/octahedron.h"
#include "core/import/gltf/vertex_codec.h"

namespace rasterd::gltf {
namespace {

template <class Element, class Filter>
void Apply(Bytes& bytes, const Filter& filter) {
  StopCheck check;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Element)) {
    check.Step();
    Element element;
    std::memcpy(&element, &bytes[at], sizeof element);
    const auto result = filter(element);
    std::memcpy(&bytes[at], &result, sizeof result);
  }
}

template <class T>
T Quantize(double value) {
  return static_cast<T>(std::lround(std::clamp(value, -1.0, 1.0) * std::numeric_limits<T>::max()));
}

template <class T>
std::array<T, 4> Octahedral(std::array<T, 4> in) {
  const double one = std::max<double>(in[2], 1);
  const Vec3 unit = UnfoldOctahedron(in[0] / one, in[1] / one);
  return {Quantize<T>(unit.x), Quantize<T>(unit.y), Quantize<T>(unit.z), in[3]};
}

std::array<int16_t, 4> Quaternion(std::array<int16_t, 4> in) {
  const Vec3 rest = Vec3{1.0 * in[0], 1.0 * in[1], 1.0 * in[2]} * (std::sqrt(0.5) / (in[3] | 3));
  const int largest = in[3] & 3;
  std::array<int16_t, 4> out{};
  out[largest] = Quantize<int16_t>(std::sqrt(std::max(0.0, 1 - Dot(rest, rest))));
  for (int i = 0; i < 3; ++i) out[(largest + 1 + i) % 4] = Quantize<int16_t>(rest[i]);
  return out;
}

float Exponential(int32_t in) { return std::ldexp(static_cast<float>(in << 8 >> 8), in >> 24); }

// From luma, two signed chromas, and an alpha whose highest bit marks the precision of all four.
template <class T>
std::array<T, 4> FromYCoCg(std::array<T, 4> in) {
  const uint32_t one = std::bit_ceil(std::max<uint32_t>(in[3], 1) + 1) - 1;
  const auto widen = [&](int value) {
    const uint64_t level = std::clamp<int>(value, 0, static_cast<int>(one));
    return static_cast<T>((level * std::numeric_limits<T>::max() + one / 2) / one);
  };
  const auto chroma = [](T value) { return static_cast<std::make_signed_t<T>>(value); };
  const int red_and_blue = in[0] - chroma(in[2]);
  const int alpha = in[3] & static_cast<int>(one / 2);
  return {widen(red_and_blue + chroma(in[1])), widen(in[0] + chroma(in[2])),
          widen(red_and_blue - chroma(in[1])), widen(alpha << 1 | (alpha & 1))};
}

void Unfilter(const Field& filter, size_t stride, Bytes& bytes) {
  const std::string_view name = filter.Text();
  if (name == "OCTAHEDRAL" && stride == 4) {
    Apply<std::array<int8_t, 4>>(bytes, Octahedral<int8_t>);
  } else if (name == "OCTAHEDRAL" && stride == 8) {
    Apply<std::array<int16_t, 4>>(bytes, Octahedral<int16_t>);
  } else if (name == "QUATERNION" && stride == 8) {
    Apply<std::array<int16_t, 4>>(bytes, Quaternion);
  } else if (name == "EXPONENTIAL" && stride % 4 == 0) {
    Apply<int32_t>(bytes, Exponential);
  } else if (name == "COLOR" && stride == 4) {
    Apply<std::array<uint8_t, 4>>(bytes, FromYCoCg<uint8_t>);
  } else if (name == "COLOR" && stride == 8) {
    Apply<std::array<uint16_t, 4>>(bytes, FromYCoCg<uint16_t>);
  } else if (filter && name != "NONE") {
    filter.Fail("is no filter of KHR_meshopt_compression for this stride");
  }
}

}  // namespace

Bytes DecodeMeshopt(const Field& extension, ByteView packed) {
  const size_t count = extension["count"].Count();
  const size_t stride = extension["byteStride"].IndexBelow(kMaxStride + 1);
  const std::string_view mode = extension["mode"].Text();
  // The decoders rely on these conditions.
  const bool index_sized = stride == 2 || stride == 4;
  const bool vertices = mode == "ATTRIBUTES" && stride > 0 && stride % 4 == 0;
  const bool triangles = mode == "TRIANGLES" && index_sized && count % 3 == 0;
  if (!vertices && !triangles && !(mode == "INDICES" && index_sized)) {
    extension.Fail("has a mode, stride and count that do not fit together");
  }
  Bytes bytes(count * stride);
  bool sound = false;
  if (vertices) {
    sound = DecodeVertices(packed, stride, bytes);
  } else {
    int (*decode)(void*, size_t, size_t, const uint8_t*, size_t) = meshopt_decodeIndexSequence;
    if (triangles) decode = meshopt_decodeIndexBuffer;
    RunInterruptibly(bytes.size(), [&] {
      sound = decode(bytes.data(), count, stride, packed.data(), packed.size()) == 0;
    });
  }
  if (!sound)
    extension.Fail("is damaged, or packed by a newer codec than KHR_meshopt_compression's");
  Unfilter(extension["filter"], stride, bytes);
  return bytes;
}

}  // namespace rasterd::gltf
