#include "core/import/map_baker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/image/decode.h"
#include "core/image/map_pixels.h"
#include "core/import/limits.h"

namespace rasterd {
namespace {

// As large as the larger of the two, which are stretched over each other.
template <class Mix>
Image<Rgba8> Combine(const Image<Rgba8>& a, const Image<Rgba8>& b, const Mix& mix) {
  const int width = std::max(a.width, b.width);
  const int height = std::max(a.height, b.height);
  return MakeImage(width, height, [&](int x, int y) {
    return mix(a.At(x * a.width / width, y * a.height / height),
               b.At(x * b.width / width, y * b.height / height));
  });
}

// Normals mostly point out of the surface, which is blue.
bool IsNormalMap(const Image<Rgba8>& image) {
  const auto blue = std::ranges::count_if(
      image.pixels, [](Rgba8 pixel) { return pixel.b > pixel.r + 32 && pixel.b > pixel.g + 32; });
  return 2 * blue > std::ssize(image.pixels);
}

Image<Rgba8> NormalsOfHeights(const Image<Rgba8>& heights) {
  // From black to white rises by this share of the image's side.
  constexpr float kRelief = 1.0F / 256;
  const int width = heights.width;
  const int height = heights.height;
  const auto rise = [&](int x0, int y0, int x1, int y1) {
    const int from = heights.At((x0 + width) % width, (y0 + height) % height).g;
    const int to = heights.At((x1 + width) % width, (y1 + height) % height).g;
    return static_cast<float>(to - from) * (kRelief / 255 / 2);
  };
  return MakeImage(width, height, [&](int x, int y) {
    const Vec3f normal = Normalize(Vec3f{rise(x + 1, y, x - 1, y) * static_cast<float>(width),
                                         rise(x, y - 1, x, y + 1) * static_cast<float>(height), 1});
    const auto code = [](float value) { return static_cast<uint8_t>(value * 127.5F + 128); };
    return Rgba8{code(normal.x), code(normal.y), code(normal.z), 255};
  });
}

}  // namespace

SharedImage WrapPixels(std::string name, const Image<Rgba8>& pixels) {
  // An uncompressed 32-bit TGA with its top row first.
  const auto low = [](int value) { return static_cast<uint8_t>(value & 255); };
  Bytes tga = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  tga.insert(tga.end(), {low(pixels.width), low(pixels.width >> 8), low(pixels.height),
                         low(pixels.height >> 8), 32, 0x28});
  const size_t header = tga.size();
  tga.resize(header + 4 * pixels.pixels.size());
  uint8_t* out = &tga[header];
  for (const Rgba8 pixel : pixels.pixels) {
    out = std::ranges::copy(std::array{pixel.b, pixel.g, pixel.r, pixel.a}, out).out;
  }
  return std::make_shared<const EncodedImage>(
      EncodedImage{std::move(name), SharedBytes::Own(std::move(tga))});
}

Image<Rgba8> DecodeOrWarn(const EncodedImage& image, Warnings& warnings) {
  try {
    return DecodeImage(image.bytes.view);
  } catch (const Error& error) {
    warnings.Add(
        {"bad_texture", fmt::format("The texture {} is left out. {}", image.name, error.what())});
    return {};
  }
}

SharedImage MapBaker::ColorWithOpacity(const SharedImage& color, const SharedImage& mask) {
  return Bake(Kind::kOpacity, color, mask, [](const Image<Rgba8>& a, const Image<Rgba8>& b) {
    const bool has_alpha = std::ranges::any_of(b.pixels, [](Rgba8 p) { return p.a < 255; });
    return Combine(a, b, [&](Rgba8 p, Rgba8 q) {
      return Rgba8{p.r, p.g, p.b, has_alpha ? q.a : q.g};
    });
  });
}

SharedImage MapBaker::RoughnessWithMetallic(const SharedImage& roughness,
                                            const SharedImage& metallic) {
  if (roughness == metallic) return roughness;
  return Bake(Kind::kMetallic, roughness, metallic, [](const auto& a, const auto& b) {
    return Combine(a, b, [](Rgba8 p, Rgba8 q) { return Rgba8{255, p.g, q.b, 255}; });
  });
}

SharedImage MapBaker::NormalsOfBump(const SharedImage& bump) {
  return Bake(Kind::kBump, bump, nullptr, [](const auto& image, const auto& /*white*/) {
    return IsNormalMap(image) ? Image<Rgba8>() : NormalsOfHeights(image);
  });
}

SharedImage MapBaker::Bake(Kind kind, const SharedImage& first, const SharedImage& second,
                           const Recipe& recipe) {
  const auto [entry, added] = baked_.try_emplace({kind, first, second});
  if (!added) return entry->second;
  const auto decode = [&](const SharedImage& image) {
    return image ? DecodeOrWarn(*image, warnings_) : Image<Rgba8>(1, 1, {255, 255, 255, 255});
  };
  const Image<Rgba8> a = decode(first);
  const Image<Rgba8> b = decode(second);
  if (a.IsEmpty() || b.IsEmpty()) return nullptr;
  baked_bytes_ += sizeof(Rgba8) * std::max(a.width, b.width) * std::max(a.height, b.height);
  CheckLimit(baked_bytes_, kExpandedBytes);
  const Image<Rgba8> made = recipe(a, b);
  entry->second = made.IsEmpty() ? first : WrapPixels((first ? first : second)->name, made);
  return entry->second;
}

}  // namespace rasterd
