#include "core/import/map_baker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/stopping.h"
#include "core/image/map_pixels.h"
#include "core/import/limits.h"

namespace rasterd {
namespace {

template <class PixelAt>
void Paint(TgaCanvas& canvas, const PixelAt& pixel_at) {
  constexpr size_t kRowsInTask = 32;
  ParallelRanges(canvas.Height(), kRowsInTask, [&, width = canvas.Width()](size_t top, size_t end) {
    for (auto y = static_cast<int>(top); y < static_cast<int>(end); ++y) {
      Rgba8* row = &canvas.At(0, y);
      for (int x = 0; x < width; ++x) row[x] = pixel_at(x, y);
    }
  });
}

template <class Test>
size_t CountPixels(const TgaCanvas& image, const Test& test) {
  size_t count = 0;
  ForEachIndex(image.Pixels().size(),
               [&, pixels = image.Pixels()](size_t i) { count += test(pixels[i]); });
  return count;
}

// As large as the larger of the two, which are stretched over each other.
template <class Mix>
TgaCanvas Combine(TgaCanvas a, TgaCanvas b, const Mix& mix) {
  const int width = std::max(a.Width(), b.Width());
  const int height = std::max(a.Height(), b.Height());
  const auto is_whole = [&](const TgaCanvas& image) {
    return image.Width() == width && image.Height() == height;
  };
  // Each pixel of a whole input is read only for the pixel that replaces it.
  TgaCanvas other = is_whole(a) || is_whole(b) ? TgaCanvas() : TgaCanvas({width, height});
  TgaCanvas& made = is_whole(a) ? a : is_whole(b) ? b : other;
  Paint(made, [&](int x, int y) {
    return mix(a.At(x * a.Width() / width, y * a.Height() / height),
               b.At(x * b.Width() / width, y * b.Height() / height));
  });
  return std::move(made);
}

// Normals mostly point out of the surface, which is blue.
bool IsNormalMap(const TgaCanvas& image) {
  const auto is_blue = [](Rgba8 pixel) { return pixel.b > pixel.r + 32 && pixel.b > pixel.g + 32; };
  return 2 * CountPixels(image, is_blue) > image.Pixels().size();
}

TgaCanvas NormalsOfHeights(TgaCanvas image) {
  // From black to white rises by this share of the image's side.
  constexpr float kRelief = 1.0F / 256;
  const int width = image.Width();
  const int height = image.Height();
  const Image<uint8_t> heights =
      MakeImage(width, height, [&](int x, int y) { return image.At(x, y).g; });
  const auto rise = [&](int x0, int y0, int x1, int y1) {
    const int from = heights.At((x0 + width) % width, (y0 + height) % height);
    const int to = heights.At((x1 + width) % width, (y1 + height) % height);
    return static_cast<float>(to - from) * (kRelief / 255 / 2);
  };
  Paint(image, [&](int x, int y) {
    const Vec3f normal = Normalize(Vec3f{rise(x + 1, y, x - 1, y) * static_cast<float>(width),
                                         rise(x, y - 1, x, y + 1) * static_cast<float>(height), 1});
    const auto code = [](float value) { return static_cast<uint8_t>(value * 127.5F + 128); };
    return Rgba8{code(normal.x), code(normal.y), code(normal.z), 255};
  });
  return image;
}

// Of two levels from 0 to 255.
int Product(int a, int b) { return (a * b + 127) / 255; }

int BlendLevels(LayerBlend blend, int below, int above) {
  switch (blend) {
    case LayerBlend::kAdd:
      return std::min(below + above, 255);
    case LayerBlend::kSubtract:
      return std::max(below - above, 0);
    case LayerBlend::kMultiply:
      return Product(below, above);
    case LayerBlend::kMultiplyTwice:
      return std::min(Product(2 * below, above), 255);
    case LayerBlend::kDarken:
      return std::min(below, above);
    case LayerBlend::kLighten:
      return std::max(below, above);
    case LayerBlend::kScreen:
      return 255 - Product(255 - below, 255 - above);
    case LayerBlend::kDifference:
      return std::abs(below - above);
    case LayerBlend::kOverlay:
      return below < 128 ? Product(2 * below, above)
                         : 255 - Product(2 * (255 - below), 255 - above);
    case LayerBlend::kOver:
      break;
  }
  return above;
}

}  // namespace

SharedImage WrapPixels(std::string name, TgaCanvas pixels) {
  return std::make_shared<const EncodedImage>(
      EncodedImage{std::move(name), std::move(pixels).TakeFile()});
}

TgaCanvas DecodeOrWarn(const EncodedImage& image, Warnings& warnings) {
  try {
    return TgaCanvas::Decode(image.bytes.view);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::kStopped) throw;
    warnings.Add(
        {"bad_texture", fmt::format("The texture {} is left out. {}", image.name, error.what())});
    return {};
  }
}

SharedImage MapBaker::ColorWithOpacity(const SharedImage& color, const SharedImage& mask,
                                       bool white_is_clear) {
  const Kind kind = white_is_clear ? Kind::kTransparency : Kind::kOpacity;
  return Bake(kind, color, mask, [&](TgaCanvas a, TgaCanvas b) {
    const bool has_alpha = CountPixels(b, [](Rgba8 p) { return p.a < 255; }) > 0 &&
                           CountPixels(b, [](Rgba8 p) { return p.a > 0; }) > 0;
    const uint8_t flip = white_is_clear ? 255 : 0;
    return Combine(std::move(a), std::move(b), [&](Rgba8 p, Rgba8 q) {
      return Rgba8{p.r, p.g, p.b, has_alpha ? q.a : static_cast<uint8_t>(q.g ^ flip)};
    });
  });
}

SharedImage MapBaker::Layered(const SharedImage& below, const SharedImage& above, LayerBlend blend,
                              float alpha) {
  const auto strength = static_cast<int>(std::lrint(alpha * 255));
  const auto recipe = [&](TgaCanvas a, TgaCanvas b) {
    return Combine(std::move(a), std::move(b), [&](Rgba8 p, Rgba8 q) {
      const int share = Product(q.a, strength);
      const auto mix = [&](int from, int to) {
        return static_cast<uint8_t>(Product(from, 255 - share) + Product(to, share));
      };
      return Rgba8{mix(p.r, BlendLevels(blend, p.r, q.r)), mix(p.g, BlendLevels(blend, p.g, q.g)),
                   mix(p.b, BlendLevels(blend, p.b, q.b)),
                   blend == LayerBlend::kOver ? mix(p.a, 255) : p.a};
    });
  };
  return Bake(Kind::kLayered, below, above, recipe, 256 * static_cast<int>(blend) + strength);
}

SharedImage MapBaker::Inverted(const SharedImage& image) {
  return Bake(Kind::kInverted, image, nullptr, [](TgaCanvas a, TgaCanvas white) {
    return Combine(std::move(a), std::move(white), [](Rgba8 p, Rgba8 /*white*/) {
      const auto level = static_cast<uint8_t>(255 - p.g);
      return Rgba8{level, level, level, 255};
    });
  });
}

SharedImage MapBaker::RoughnessWithMetallic(const SharedImage& roughness,
                                            const SharedImage& metallic) {
  if (roughness == metallic) return roughness;
  return Bake(Kind::kMetallic, roughness, metallic, [](TgaCanvas a, TgaCanvas b) {
    return Combine(std::move(a), std::move(b), [](Rgba8 p, Rgba8 q) {
      return Rgba8{255, p.g, q.b, 255};
    });
  });
}

SharedImage MapBaker::NormalsOfBump(const SharedImage& bump) {
  return Bake(Kind::kBump, bump, nullptr, [](TgaCanvas image, const TgaCanvas& /*white*/) {
    return IsNormalMap(image) ? TgaCanvas() : NormalsOfHeights(std::move(image));
  });
}

SharedImage MapBaker::Bake(Kind kind, const SharedImage& first, const SharedImage& second,
                           const Recipe& recipe, int setting) {
  const auto [entry, added] = baked_.try_emplace({kind, setting, first, second});
  if (!added) return entry->second;
  const auto decode = [&](const SharedImage& image) {
    if (image) return DecodeOrWarn(*image, warnings_);
    TgaCanvas white({1, 1});
    white.At(0, 0) = {255, 255, 255, 255};
    return white;
  };
  TgaCanvas a = decode(first);
  TgaCanvas b = decode(second);
  if (a.IsEmpty() || b.IsEmpty()) return nullptr;
  baked_bytes_ += sizeof(Rgba8) * std::max(a.Width(), b.Width()) * std::max(a.Height(), b.Height());
  CheckLimit(baked_bytes_, kExpandedBytes);
  TgaCanvas made = recipe(std::move(a), std::move(b));
  entry->second =
      made.IsEmpty() ? first : WrapPixels((first ? first : second)->name, std::move(made));
  return entry->second;
}

}  // namespace rasterd
