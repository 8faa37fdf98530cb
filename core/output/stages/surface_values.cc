#include "core/output/stages/surface_values.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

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

// The worker's fragments must be listed, and their planes set up.
template <class T, class Find>
void Record(const ShadeFrame& pass, TileWorker& worker, const Find& find, T empty,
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

}  // namespace

bool WantsSurfaceValues(const Frame& frame) {
  return !frame.barycentric.IsEmpty() || !frame.uv.IsEmpty() || !frame.mip.IsEmpty() ||
         !frame.albedo.IsEmpty();
}

void RecordSurfaceValues(const ShadeFrame& pass, TileWorker& worker, Frame& frame) {
  const Tile& tile = worker.tile;
  ShadeScratch& scratch = worker.scratch;
  VaryingChoice varyings = kSurfaceVaryings;
  if (frame.barycentric.IsEmpty()) varyings.extra &= ~Only(Varying::kBarycentric);
  if (frame.uv.IsEmpty()) varyings.extra &= ~Only(Varying::kUv0);
  FindFragments(tile, scratch.fragments);
  scratch.planes.SetUp(pass, tile, scratch.seen.Find(tile, scratch.fragments), varyings);
  ListFirstFragments(tile, scratch.fragments);
  Record(pass, worker, kBarycentrics, Vec3f{}, frame.barycentric);
  Record(pass, worker, kUvs, Vec2f{}, frame.uv);
  Record(pass, worker, kMipLevels, kNoMipLevel, frame.mip);
  Record(pass, worker, kAlbedos, Vec3f{}, frame.albedo);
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

}  // namespace rasterd
