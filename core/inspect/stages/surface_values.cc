#include "core/inspect/stages/surface_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/frame/passes/centres.h"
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

// After the tile's fragments have been listed, and their planes set up.
template <class T, class Find>
void Record(const ShadeFrame& pass, const Find& find, T empty, TileWorker& worker,
            Image<T>& image) {
  if (image.IsEmpty()) return;
  const Tile& tile = worker.tile;
  ShadeScratch& scratch = worker.scratch;
  TilePixels<T> values;
  const Box blocks = tile.Blocks();
  for (int row = 0; row <= blocks.bottom; ++row) {
    std::fill_n(&values[row * kTileBlockSide * kBlockSamples], (blocks.right + 1) * kBlockSamples,
                empty);
  }
  const auto visit = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    find({pass, tile, scratch.planes, surface, run},
         [&](int i, T value) { values[tag::Pixel(tags[i])] = value; });
  };
  scratch.runs.ForEachRun(tile, scratch.planes, scratch.fragments.others, std::cref(visit));
  CopyToImage(tile, values.data(), image);
}

TileSteps Start(Drawing& drawing) {
  const ShadeFrame& pass = drawing.values.Get<CameraSpace>().shading;
  Frame& frame = drawing.frame;
  const VaryingChoice varyings = {&Surface::for_base_color,
                                  (frame.barycentric.IsEmpty() ? 0 : Only(Varying::kBarycentric)) |
                                      (frame.uv.IsEmpty() ? 0 : Only(Varying::kUv0))};
  return {[&pass, &frame, varyings](TileVisit& visit) {
    TileWorker& worker = visit.worker;
    ShadeScratch& scratch = worker.scratch;
    FindFragments(worker.tile, scratch.fragments);
    scratch.planes.SetUp(pass, worker.tile, scratch.seen.Find(worker.tile, scratch.fragments),
                         varyings);
    ListFirstFragments(worker.tile, scratch.fragments);
    Record(pass, kBarycentrics, Vec3f{}, worker, frame.barycentric);
    Record(pass, kUvs, Vec2f{}, worker, frame.uv);
    Record(pass, kMipLevels, kNoMipLevel, worker, frame.mip);
    Record(pass, kAlbedos, Vec3f{}, worker, frame.albedo);
  }};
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

}  // namespace

Pass SurfaceValuesPass() {
  return {.stage = "tiles",
          .reads = StageReads({ResourceOf<Centres>(), ResourceOf<CameraSpace>()}),
          .writes = {Channel::kBarycentric, Channel::kUv, Channel::kMip, Channel::kAlbedo},
          .on_tiles = Start};
}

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
  const Image<float>& levels = frame.mip;
  constexpr int kTopLevel = 6;  // fixed, so that two pictures can be compared
  const auto paint = [](float level) {
    return level == kNoMipLevel ? kSlate : Ramp(level / kTopLevel);
  };
  const float highest = Largest(levels);
  return {PaintWhereSeen(frame, levels, paint),
          highest == kNoMipLevel ? "no texture is read"
                                 : fmt::format("texture levels up to {:.1f}", highest),
          {{kSlate, "no texture"}},
          "0",
          fmt::format("{}+", kTopLevel)};
}

Picture PaintAlbedo(const Frame& frame) {
  return {PaintWhereSeen(frame, frame.albedo, ToSrgb8), "base colour, before lighting"};
}

}  // namespace rasterd
