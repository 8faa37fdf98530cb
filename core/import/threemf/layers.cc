#include "core/import/threemf/layers.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/map_baker.h"

namespace rasterd {
namespace {

using Kind = PropertyGroup::Kind;
using Images = std::map<const EncodedImage*, TgaCanvas>;

constexpr Color kClear = {0, 0, 0, 0};

int TexelAlong(float coordinate, int size, Wrap wrap) {
  if (wrap == Wrap::kRepeat) coordinate -= std::floor(coordinate);
  if (wrap == Wrap::kMirror)
    coordinate = 1 - std::abs(coordinate - 2 * std::floor(coordinate / 2) - 1);
  if (!(coordinate > 0)) return 0;
  return std::min(size - 1,
                  static_cast<int>(std::min(coordinate, 1.0F) * static_cast<float>(size)));
}

Color Texel(const PropertyGroup& group, const Images& images, Vec2f uv) {
  const auto found = images.find(group.texture.image.get());
  if (found == images.end() || found->second.IsEmpty()) return kClear;
  if (group.transparent_outside && (uv.x < 0 || uv.x > 1 || uv.y < 0 || uv.y > 1)) return kClear;
  const TgaCanvas& image = found->second;
  return ColorFromSrgb(image.At(TexelAlong(uv.x, image.Width(), group.texture.sampler.wrap_u),
                                TexelAlong(uv.y, image.Height(), group.texture.sampler.wrap_v)));
}

Color ColorOfLayer(const Resources& resources, const Images& images,
                   const LayeredTriangle& triangle, size_t layer, Vec3f weights) {
  const PropertyGroup& group = *triangle.group->layers[layer].group;
  Vec2f uv = {0, 0};
  Color color = kClear;
  for (int corner = 0; corner < 3; ++corner) {
    const size_t row = triangle.entries[corner] * triangle.group->layers.size();
    const size_t entry = group.first + triangle.group->layer_entries[row + layer];
    const float w = weights[corner];
    if (group.kind == Kind::kTexture) {
      uv = {uv.x + w * resources.uvs[entry].x, uv.y + w * resources.uvs[entry].y};
    } else {
      const Color c = resources.colors[entry];
      color = {color.r + w * c.r, color.g + w * c.g, color.b + w * c.b, color.a + w * c.a};
    }
  }
  return group.kind == Kind::kTexture ? Texel(group, images, uv) : color;
}

// In linear light, as the materials extension asks.
Color Flatten(const Resources& resources, const Images& images, const LayeredTriangle& triangle,
              Vec3f weights) {
  Vec3f below = {1, 1, 1};
  for (size_t layer = 0; layer < triangle.group->layers.size(); ++layer) {
    const Color color = ColorOfLayer(resources, images, triangle, layer, weights);
    Vec3f above = {color.r, color.g, color.b};
    if (triangle.group->layers[layer].multiplies) above = above * below;
    const bool base = layer == 0 && triangle.group->layers[0].group->kind == Kind::kColors;
    below += (above - below) * (base ? 1 : color.a);
  }
  return {below.x, below.y, below.z, 1};
}

}  // namespace

bool LayeredTriangle::HasTexture() const {
  return std::ranges::any_of(group->layers, [](const PropertyGroup::Layer& layer) {
    return layer.group->kind == Kind::kTexture;
  });
}

Color FlattenedColor(const Resources& resources, const LayeredTriangle& triangle, size_t corner) {
  Vec3f weights = {0, 0, 0};
  weights[static_cast<int>(corner)] = 1;
  return Flatten(resources, {}, triangle, weights);
}

TextureMap LayerPainter::Paint(const Resources& resources,
                               std::span<const LayeredTriangle> triangles, Buffer<Vec2f>& uvs) {
  for (const LayeredTriangle& triangle : triangles) {
    ThrowIfStopped();
    for (const PropertyGroup::Layer& layer : triangle.group->layers) {
      const EncodedImage* image = layer.group->texture.image.get();
      if (image == nullptr || decoded_.contains(image)) continue;
      const TgaCanvas& pixels = decoded_[image] = DecodeOrWarn(*image, warnings_);
      CheckLimit(bytes_ += sizeof(Rgba8) * pixels.Width() * pixels.Height(), kExpandedBytes);
    }
  }
  constexpr size_t kUsualSide = 1024;
  constexpr size_t kLargestCell = 384;
  constexpr size_t kSmallestCell = 4;
  const auto columns = static_cast<size_t>(std::ceil(std::sqrt(triangles.size())));
  const size_t rows = (triangles.size() + columns - 1) / columns;
  const size_t cell = std::clamp(kUsualSide / columns, kSmallestCell, kLargestCell);
  constexpr size_t kMostColumns = kMaxImageSide / kSmallestCell;
  CheckLimit(triangles.size(), {kMostColumns * kMostColumns, "layered triangles in one object"});
  CheckLimit(bytes_ += sizeof(Rgba8) * columns * rows * cell * cell, kExpandedBytes);

  // A triangle's corners are the centres of three corner texels of its cell.
  TgaCanvas atlas({static_cast<int>(columns * cell), static_cast<int>(rows * cell)});
  const auto span = static_cast<float>(cell - 1);
  ParallelFor(atlas.Height(), [&](size_t y) {
    Rgba8* row = &atlas.At(0, static_cast<int>(y));
    for (size_t x = 0; x < columns * cell; ++x) {
      const size_t index = std::min(y / cell * columns + x / cell, triangles.size() - 1);
      const float b = static_cast<float>(x % cell) / span;
      const float c = static_cast<float>(y % cell) / span;
      const Vec3f weights = b + c <= 1 ? Vec3f{1 - b - c, b, c} : Vec3f{0, b, c} / (b + c);
      const Color color = Flatten(resources, decoded_, triangles[index], weights);
      row[x] = ToSrgb8({color.r, color.g, color.b});
    }
  });
  ForEachIndex(triangles.size(), [&](size_t i) {
    const size_t left = i % columns * cell;
    const size_t top = i / columns * cell;
    for (const Vec2f offset : {Vec2f{0, 0}, Vec2f{span, 0}, Vec2f{0, span}}) {
      uvs.push_back(
          {(static_cast<float>(left) + offset.x + 0.5F) / static_cast<float>(atlas.Width()),
           (static_cast<float>(top) + offset.y + 0.5F) / static_cast<float>(atlas.Height())});
    }
  });
  // Mip levels would mix neighbouring cells.
  return {.image = WrapPixels("layered textures", std::move(atlas)),
          .sampler = {Wrap::kClamp, Wrap::kClamp, TexelFilter::kLinear, TexelFilter::kLinear,
                      MipFilter::kNone}};
}

}  // namespace rasterd
