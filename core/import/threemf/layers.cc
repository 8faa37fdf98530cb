#include "core/import/threemf/layers.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/map_baker.h"
#include "core/import/threemf/atlas.h"
#include "core/import/threemf/gradients.h"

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
  const auto entry = [&](int corner) {
    const size_t row = triangle.entries[corner] * triangle.group->layers.size();
    return group.first + triangle.group->layer_entries[row + layer];
  };
  if (group.kind == Kind::kTexture) {
    Vec2f uv = {0, 0};
    for (int corner = 0; corner < 3; ++corner) {
      const Vec2f at = resources.uvs[entry(corner)];
      uv = {uv.x + weights[corner] * at.x, uv.y + weights[corner] * at.y};
    }
    return Texel(group, images, uv);
  }
  const Buffer<Color>& colors = resources.colors;
  if (entry(0) == entry(1) && entry(0) == entry(2)) return colors[entry(0)];
  const Gradient gradient = {colors[entry(0)], colors[entry(1)], colors[entry(2)]};
  Color mixed = ColorFromSrgb(MixSrgb(SrgbCornersOf(gradient), weights));
  mixed.a = Dot(weights, Vec3f{gradient[0].a, gradient[1].a, gradient[2].a});
  return mixed;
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
  CheckLimit(triangles.size(), {TriangleAtlas::kMostTriangles, "layered triangles in one object"});
  const TriangleAtlas atlas(triangles.size(), kUsualSide, kLargestCell);
  CheckLimit(bytes_ += atlas.ByteCount(), kExpandedBytes);
  ForEachIndex(3 * triangles.size(), [&](size_t i) { uvs.push_back(atlas.UvOf(i / 3, i % 3)); });
  return atlas.Paint("layered textures", [&](size_t triangle, Vec3f weights) {
    const float beyond = weights.y + weights.z;
    if (beyond > 1) weights = Vec3f{0, weights.y, weights.z} / beyond;
    const Color color = Flatten(resources, decoded_, triangles[triangle], weights);
    return ToSrgb8({color.r, color.g, color.b});
  });
}

}  // namespace rasterd
