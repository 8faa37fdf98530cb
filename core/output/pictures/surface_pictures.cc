#include <fmt/core.h>

#include <cmath>

#include "core/output/pictures/painting.h"

namespace rasterd {
namespace {

template <class T, class Paint>
Image<Rgba8> PaintWhereSeen(const Frame& frame, const Image<T>& values, const Paint& paint) {
  return MakeImage(frame.width, frame.height, [&](int x, int y) {
    return frame.triangle_id.At(x, y) == 0 ? kClear : paint(values.At(x, y));
  });
}

Rgba8 ColorOfWeights(Vec3f weights) {
  if (weights == Vec3f{}) return kClear;
  const auto blend = [&](uint8_t Rgba8::*channel) {
    const Vec3f corners =
        Narrow({1.0 * (kBlue.*channel), 1.0 * (kYellow.*channel), 1.0 * (kVermilion.*channel)});
    return ToCode(Dot(weights, corners) / 255);
  };
  return {blend(&Rgba8::r), blend(&Rgba8::g), blend(&Rgba8::b), 255};
}

// Towards orange along u and towards blue along v, so that no axis is red against green.
Rgba8 ColorOfUv(Vec2f uv) {
  const auto wrapped = [](float t) { return t == 1 ? t : t - std::floor(t); };
  const float u = wrapped(uv.x);
  const float v = wrapped(uv.y);
  return {ToCode(0.2F + 0.8F * u), ToCode(0.2F + 0.4F * (u + v)), ToCode(0.2F + 0.8F * v), 255};
}

// The usual encoding, so that tools can read the picture as a normal map.
Rgba8 ColorOfNormal(Vec3f n) {
  if (n == Vec3f{}) return kClear;
  return {ToCode((n.x + 1) / 2), ToCode((n.y + 1) / 2), ToCode((n.z + 1) / 2), 255};
}

// Steps of the golden ratio put consecutive ids far apart on the ramp.
Rgba8 ColorOfId(uint32_t id) {
  const uint32_t hash = id * 0x9E3779B1U;
  return Mix(Ramp(static_cast<float>(hash >> 24) / 255), kSilver, static_cast<int>(hash >> 8 & 63));
}

}  // namespace

Picture PaintBarycentric(const Frame& frame) {
  return {MapPixels(frame.barycentric, ColorOfWeights),
          "the weight of each vertex",
          {{kBlue, "first"}, {kYellow, "second"}, {kVermilion, "third"}}};
}

Picture PaintUv(const Frame& frame) {
  return {PaintWhereSeen(frame, frame.uv, ColorOfUv),
          "texture coordinates, wrapped",
          {{ColorOfUv({0, 0}), "0, 0"},
           {ColorOfUv({1, 0}), "1, 0"},
           {ColorOfUv({0, 1}), "0, 1"},
           {ColorOfUv({1, 1}), "1, 1"}}};
}

Picture PaintMip(const Frame& frame) {
  constexpr int kTopLevel = 6;  // fixed, so that two pictures can be compared
  const auto paint = [](float level) {
    return level == kNoMipLevel ? kSlate : Ramp(level / kTopLevel);
  };
  const float highest = std::ranges::max(frame.mip.pixels);
  return {PaintWhereSeen(frame, frame.mip, paint),
          highest == kNoMipLevel ? "no texture is read"
                                 : fmt::format("texture levels up to {:.1f}", highest),
          {{kSlate, "no texture"}},
          "0",
          fmt::format("{}+", kTopLevel)};
}

Picture PaintAlbedo(const Frame& frame) {
  return {PaintWhereSeen(frame, frame.albedo, ToSrgb8), "base colour, before lighting"};
}

Picture PaintTriangleId(const Frame& frame) {
  return {
      PaintWhereSeen(frame, frame.triangle_id, ColorOfId),
      fmt::format("the winners of {} pixels", WithCommas(CountOtherThan(0U, frame.triangle_id)))};
}

Picture PaintNormal(const Frame& frame) {
  return {MapPixels(frame.normal, ColorOfNormal),
          "in the axes of the camera",
          {{ColorOfNormal({1, 0, 0}), "+x"},
           {ColorOfNormal({0, 1, 0}), "+y"},
           {ColorOfNormal({0, 0, 1}), "+z"}}};
}

Picture PaintDepth(const Frame& frame) {
  Picture picture = PaintNearToFar(frame.depth, 0, 0);
  picture.summary = "distance, in scene units";
  return picture;
}

Picture PaintColor(const Frame& frame) {
  return {frame.color, fmt::format("lit and resolved, {} x {}", frame.width, frame.height)};
}

}  // namespace rasterd
