#include "core/output/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/encode.h"

namespace rasterd {
namespace {

constexpr uint32_t kLargestGrey = 65535;

PngText Revision() { return {"rasterd:image_revision", std::to_string(kImageRevision)}; }

template <class T>
Bytes Npy(const Image<T>& image, std::string_view dtype) {
  const ByteView bytes(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                       image.pixels.size() * sizeof(T));
  return EncodeNpy(bytes, dtype, image.width, image.height, sizeof(T) / 4);
}

template <class To, class From, class Convert>
Image<To> Converted(const Image<From>& from, const Convert& convert) {
  Image<To> to(from.width, from.height);
  ParallelRanges(from.pixels.size(), 1 << 16, [&](size_t begin, size_t end) {
    std::transform(&from.pixels[begin], from.pixels.data() + end, &to.pixels[begin], convert);
  });
  return to;
}

Bytes ColorPng(const Frame& frame, const EncodeOptions& /*options*/) {
  return EncodePng(frame.color, std::array{Revision()});
}

Bytes DepthPng(const Frame& frame, const EncodeOptions& options) {
  const auto steps = [&](float depth) {
    const double rounded = std::floor(depth / options.depth_scale + 0.5);
    return static_cast<uint16_t>(depth == 0 ? 0 : std::clamp<double>(rounded, 1, kLargestGrey));
  };
  const PngText scale = {"rasterd:depth_scale", fmt::format("{}", options.depth_scale)};
  return EncodePng(Converted<uint16_t>(frame.depth, steps), std::array{Revision(), scale});
}

Bytes ObjectIdPng(const Frame& frame, const EncodeOptions& /*options*/) {
  const auto grey = [](uint32_t id) {
    if (id <= kLargestGrey) return static_cast<uint16_t>(id);
    throw Error(ErrorKind::kInvalid, "id_too_large",
                fmt::format("object_id.png holds ids up to {}, and an object has {}. Ask for "
                            "object_id.npy.",
                            kLargestGrey, id));
  };
  return EncodePng(Converted<uint16_t>(frame.object_id, grey), std::array{Revision()});
}

}  // namespace

std::span<const Output> AllOutputs() {
  using Options = const EncodeOptions&;
  static const std::array outputs = {
      Output{"color.png", "8-bit sRGB with straight alpha", Only(Channel::kColor), ColorPng},
      Output{"color.jpg", "the colour, flattened onto white", Only(Channel::kColor),
             [](const Frame& frame, Options) { return EncodeJpeg(frame.color); }},
      Output{"color.webp", "the colour, with alpha", Only(Channel::kColor),
             [](const Frame& frame, Options) { return EncodeWebp(frame.color); }},
      Output{"depth.png", "16-bit steps of depth_scale along the camera's axis",
             Only(Channel::kDepth), DepthPng},
      Output{"depth.npy", "float32 distance along the camera's axis", Only(Channel::kDepth),
             [](const Frame& frame, Options) { return Npy(frame.depth, "<f4"); }},
      Output{"normal.npy", "float32 unit normals in the camera's axes", Only(Channel::kNormal),
             [](const Frame& frame, Options) { return Npy(frame.normal, "<f4"); }},
      Output{"object_id.png", "16-bit object ids", Only(Channel::kObjectId), ObjectIdPng},
      Output{"object_id.npy", "uint32 object ids", Only(Channel::kObjectId),
             [](const Frame& frame, Options) { return Npy(frame.object_id, "<u4"); }},
      Output{"triangle_id.npy", "uint32 position in drawing order", Only(Channel::kTriangleId),
             [](const Frame& frame, Options) { return Npy(frame.triangle_id, "<u4"); }},
  };
  return outputs;
}

}  // namespace rasterd
