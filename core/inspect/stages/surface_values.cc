#include "core/inspect/stages/surface_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/interpolate.h"
#include "core/shade/texture_filter.h"

namespace rasterd {
namespace {

// The bits of a NaN differ between CPUs.
void ZeroUnlessFinite(Lanes<float>& lanes, int count) {
  constexpr int kGroup = 4;  // a fixed count, which compilers turn into one vector
  for (int first = 0; first < count; first += kGroup) {
    for (int i = 0; i < kGroup; ++i) {
      float& value = lanes[first + i];
      value = std::abs(value) <= FLT_MAX ? value : 0;
    }
  }
}

template <class Put>
void PutVectors(Lanes3& values, int count, const Put& put) {
  for (Lanes<float>* lanes : {&values.x, &values.y, &values.z}) ZeroUnlessFinite(*lanes, count);
  for (int i = 0; i < count; ++i) put(i, Vec3f{values.x[i], values.y[i], values.z[i]});
}

// Each of these calls put(i, value) for the fragments of a run.

constexpr auto kBarycentrics = [](const ShadeInputs& in, const auto& put) {
  Lanes3 weights;
  Interpolate(in.planes.Of(Varying::kBarycentric), in.run, weights);
  PutVectors(weights, in.run.count, put);
};

constexpr auto kUvs = [](const ShadeInputs& in, const auto& put) {
  const TextureMap& map = in.surface.material->Map(MapKind::kBaseColor);
  RunUvs uvs;
  InterpolateUvs(in.planes.Of(map.texture ? UvsOf(map) : Varying::kUv0), in.run, uvs);
  ZeroUnlessFinite(uvs.u, in.run.count);
  ZeroUnlessFinite(uvs.v, in.run.count);
  for (int i = 0; i < in.run.count; ++i) put(i, Vec2f{uvs.u[i], uvs.v[i]});
};

constexpr auto kMipLevels = [](const ShadeInputs& in, const auto& put) {
  const TextureMap& map = in.surface.material->Map(MapKind::kBaseColor);
  if (!map.texture) return;
  RunUvs uvs;
  Footprints footprints;
  InterpolateUvs(in.planes.Of(UvsOf(map)), in.run, uvs);
  FindFootprints(map, in.frame.viewport.pipeline.filter, uvs, in.run.count, footprints);
  for (int i = 0; i < in.run.count; ++i) put(i, static_cast<float>(footprints.level[i]) / 256);
};

constexpr auto kAlbedos = [](const ShadeInputs& in, const auto& put) {
  RunColors colors;
  FindBaseColors(in, colors);
  PutVectors(colors.rgb, in.run.count, put);
};

template <const auto& kStage, const auto& kFind, class T>
void Record(const ShadeFrame& pass, TileWorker& worker, Image<T>& image) {
  const Tile& tile = worker.tile;
  ShadeScratch& scratch = worker.scratch;
  TilePixels<T> values;
  const Box blocks = tile.Blocks();
  for (int row = 0; row <= blocks.bottom; ++row) {
    std::fill_n(&values[row * kTileBlockSide * kBlockSamples], (blocks.right + 1) * kBlockSamples,
                kStage.empty);
  }
  const auto visit = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    kFind({pass, tile, scratch.planes, surface, run},
          [&](int i, T value) { values[tag::Pixel(tags[i])] = value; });
  };
  scratch.runs.ForEachRun(tile, scratch.planes, scratch.fragments.others, std::cref(visit));
  CopyToImage(tile, values.data(), image);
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

Picture PaintBarycentric(const Frame& /*frame*/, const Image<Vec3f>& weights) {
  return {MapPixels(weights, ColorOfWeights),
          "the weight of each vertex",
          {{kBlue, "first"}, {kYellow, "second"}, {kVermilion, "third"}}};
}

// Towards orange along u and towards blue along v, so that no axis is red against green.
Rgba8 ColorOfUv(Vec2f uv) {
  const auto wrapped = [](float t) { return t == 1 ? t : t - std::floor(t); };
  const float u = wrapped(uv.x);
  const float v = wrapped(uv.y);
  return {ToCode(0.2F + 0.8F * u), ToCode(0.2F + 0.4F * (u + v)), ToCode(0.2F + 0.8F * v), 255};
}

Picture PaintUv(const Frame& frame, const Image<Vec2f>& uvs) {
  return {PaintWhereSeen(frame, uvs, ColorOfUv),
          "texture coordinates, wrapped",
          {{ColorOfUv({0, 0}), "0, 0"},
           {ColorOfUv({1, 0}), "1, 0"},
           {ColorOfUv({0, 1}), "0, 1"},
           {ColorOfUv({1, 1}), "1, 1"}}};
}

Picture PaintMip(const Frame& frame, const Image<float>& levels) {
  constexpr int kTopLevel = 6;  // fixed, so that two pictures can be compared
  const auto paint = [](float level) {
    return level == kNoMipLevel ? kSlate : Ramp(level / kTopLevel);
  };
  const float highest = std::ranges::max(levels.pixels);
  return {PaintWhereSeen(frame, levels, paint),
          highest == kNoMipLevel ? "no texture is read"
                                 : fmt::format("texture levels up to {:.1f}", highest),
          {{kSlate, "no texture"}},
          "0",
          fmt::format("{}+", kTopLevel)};
}

Picture PaintAlbedo(const Frame& frame, const Image<Vec3f>& colors) {
  return {PaintWhereSeen(frame, colors, ToSrgb8), "base colour, before lighting"};
}

}  // namespace

constexpr Stage<Vec3f> stage::kBarycentric = {
    .name = "barycentric",
    .panel = 10,
    .record_tile = Record<stage::kBarycentric, kBarycentrics>,
    .moment = Moment::kSetUp,
    .varyings = Only(Varying::kBarycentric),
    .paint = PaintBarycentric};

constexpr Stage<Vec2f> stage::kUv = {.name = "uv",
                                     .panel = 13,
                                     .record_tile = Record<stage::kUv, kUvs>,
                                     .moment = Moment::kSetUp,
                                     .varyings = Only(Varying::kUv0),
                                     .paint = PaintUv,
                                     .paint_needs = Only(Channel::kTriangleId)};

constexpr Stage<float> stage::kMip = {.name = "mip",
                                      .panel = 14,
                                      .empty = kNoMipLevel,
                                      .record_tile = Record<stage::kMip, kMipLevels>,
                                      .moment = Moment::kSetUp,
                                      .paint = PaintMip,
                                      .paint_needs = Only(Channel::kTriangleId)};

constexpr Stage<Vec3f> stage::kAlbedo = {.name = "albedo",
                                         .panel = 15,
                                         .record_tile = Record<stage::kAlbedo, kAlbedos>,
                                         .moment = Moment::kSetUp,
                                         .paint = PaintAlbedo,
                                         .paint_needs = Only(Channel::kTriangleId)};

SurfaceValues FindSurfaceValues(const ShadeInputs& inputs) {
  SurfaceValues values{.mip = kNoMipLevel};
  const auto into = [](auto& field) {
    return [&field](int i, auto value) {
      if (i == 0) field = value;
    };
  };
  kBarycentrics(inputs, into(values.barycentric));
  kUvs(inputs, into(values.uv));
  kMipLevels(inputs, into(values.mip));
  kAlbedos(inputs, into(values.albedo));
  return values;
}

}  // namespace rasterd
