#include "core/compare/light_samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/compare/driver_texels.h"
#include "core/compare/submit.h"
#include "core/compare/window_tiles.h"
#include "core/frame/tile_workers.h"

// Each fragment becomes a piece of its triangle, one pixel wide, whose first corner lies at the
// shaded point and has the driver's weights. From there on it is shaded like any cut triangle.
namespace rasterd {
namespace {

// How the weights of a triangle's vertices change from pixel to pixel, which picks mip levels and
// gives shadows the triangle's plane.
// Olano and Greer, "Triangle scan conversion using 2D homogeneous coordinates".
class WeightSlopes {
 public:
  // Those of a surface with no texture and no shadow, which needs none.
  WeightSlopes() = default;

  WeightSlopes(const Viewport& viewport, const std::array<Vec4f, 3>& clip) {
    const auto homogeneous = [&](int k) { return Vec3{clip[k].x, clip[k].y, clip[k].w}; };
    for (int k = 0; k < 3; ++k) {
      const Vec3 edge = Cross(homogeneous((k + 1) % 3), homogeneous((k + 2) % 3));
      dx_[k] = edge.x * 2 / viewport.width;
      dy_[k] = edge.y * 2 / viewport.height;
      at_origin_[k] = edge.z - edge.x - edge.y;
    }
  }

  // At x, y in pixels, and `step` pixels to the right, and one pixel down.
  [[nodiscard]] CornerWeights Around(const Vec3& weights, double x, double y, double step) const {
    const auto sum = [](const Vec3& v) { return v.x + v.y + v.z; };
    const Vec3 edges = dx_ * x + dy_ * y + at_origin_;
    const auto moved = [&](const Vec3& slope) {
      const Vec3 change = (slope - edges * (sum(slope) / sum(edges))) * (1 / sum(edges));
      const Vec3f result = Narrow(Length(change) < kSteepest ? weights + change : weights);
      return Vec4f{result.x, result.y, result.z, 0};
    };
    return {moved({0, 0, 0}), moved(dx_ * step), moved(dy_)};
  }

 private:
  static constexpr double kSteepest = 0x1p20;

  Vec3 dx_{}, dy_{}, at_origin_{};
};

Vec3 WeightsOf(const GpuSample& sample) {
  const Vec3 weights = {1.0 - sample.weight_b - sample.weight_c, sample.weight_b, sample.weight_c};
  return std::isfinite(weights.x) ? weights : Vec3{1, 0, 0};
}

class TileLighter {
 public:
  void Light(ShadeFrame pass, int index, const SampleImage<GpuSample>& samples, Texels texels,
             Color background, Image<Rgba8>& image) {
    Tile& tile = worker_.tile;
    tile.viewport = &pass.viewport;
    tile.index = index;
    tile.pixels = pass.viewport.PixelsOfTile(index);
    tile.layout = pass.viewport.layout;
    ListSeen(samples);
    if (seen_.empty()) {
      FillBox(tile.pixels, ResolveEmpty(background), image);
      return;
    }
    MakePieces(pass, samples);
    if (texels == Texels::kOfSamples) pass.base_texture_reader = &texels_;
    ShadeTile(pass, tile, worker_.layers, worker_.scratch, worker_.sums);
    TilePixels<Rgba8> pixels;
    ResolveTile(tile, worker_.sums, background, pixels);
    CopyToImage(tile, pixels.data(), image);
  }

 private:
  struct Seen {
    uint32_t id;
    int x, y, sample;
  };

  // By triangle, and within one by pixel.
  void ListSeen(const SampleImage<GpuSample>& samples) {
    seen_.clear();
    ForEachSample(worker_.tile.pixels, samples.layout, [&](int x, int y, int sample) {
      if (const uint32_t id = samples.At(x, y, sample).Id()) seen_.push_back({id, x, y, sample});
    });
    std::ranges::stable_sort(seen_, {}, &Seen::id);
  }

  void MakePieces(const ShadeFrame& pass, const SampleImage<GpuSample>& samples) {
    Tile& tile = worker_.tile;
    const bool each_sample = ShadesEachSample(tile);
    tile.slots.fill(kEmptySlot);
    tile.primitives.assign(1, nullptr);
    Seen last{};
    for (const Seen& seen : seen_) {
      if (seen.id != last.id) StartTriangle(pass, seen.id);
      const GpuSample& sample = samples.At(seen.x, seen.y, seen.sample);
      // Samples share a fragment unless they lie in different pieces of a clipped triangle.
      const bool shares =
          !each_sample && seen.id == last.id && seen.x == last.x && seen.y == last.y &&
          std::memcmp(&sample, &samples.At(last.x, last.y, last.sample), sizeof(sample)) == 0;
      if (!shares) {
        const SamplePoint point =
            each_sample ? tile.layout->points[seen.sample] : LayoutOf(Antialias::kNone).points[0];
        AddPiece(sample, seen.x * kSubpixels + point.x * kSixteenths,
                 seen.y * kSubpixels + point.y * kSixteenths);
      }
      tile.slots[PlaceInTile(tile, seen.x, seen.y, seen.sample)] =
          static_cast<Slot>(tile.primitives.size() - 1);
      last = seen;
    }
    tile.first_layered = static_cast<Slot>(tile.primitives.size());
  }

  void StartTriangle(const ShadeFrame& pass, uint32_t id) {
    item_ = static_cast<uint32_t>(pass.list.ItemOfPrimitive(id - 1));
    slopes_ = pass.lights.have_shadows || HasTexture(*pass.list.items[item_].material)
                  ? WeightSlopes(pass.viewport, ClipCorners(pass.list, pass.viewport, id))
                  : WeightSlopes();
  }

  // At x, y in subpixels.
  void AddPiece(const GpuSample& sample, int32_t x, int32_t y) {
    const size_t slot = worker_.tile.primitives.size();
    // The area's sign says which face is seen.
    const int side = (sample.id_and_side & GpuSample::kPositiveArea) != 0 ? 1 : -1;
    constexpr ScreenVertex kFlat = {.inverse_w = 1};
    pieces_[2 * slot] = {{kFlat.MovedTo(x, y), kFlat.MovedTo(x + side * kSubpixels, y),
                          kFlat.MovedTo(x, y + kSubpixels)},
                         sample.Id(),
                         item_,
                         static_cast<float>(side * kSubpixels * kSubpixels),
                         {.vertex_count = 3, .cut = true}};
    const WeightRecord record = {
        slopes_.Around(WeightsOf(sample), 1.0 * x / kSubpixels, 1.0 * y / kSubpixels, side)};
    pieces_[2 * slot + 1] = record.AsPlaceholder();
    texels_.codes[slot] = sample.Codes();
    worker_.tile.primitives.push_back(&pieces_[2 * slot]);
  }

  TileWorker worker_;
  std::array<Primitive, size_t{2} * (kTileSamples + 1)> pieces_;  // each with its weights
  DriverTexels texels_;
  std::vector<Seen> seen_;
  uint32_t item_ = 0;
  WeightSlopes slopes_;
};

}  // namespace

bool HasTexture(const Material& material) {
  return std::ranges::any_of(material.maps, [](const TextureMap& map) { return !!map.texture; });
}

void LightSamples(const ShadeFrame& pass, const SampleImage<GpuSample>& samples, Texels texels,
                  Color background, Image<Rgba8>& image) {
  ForEachTileIn<TileLighter>(pass, samples.window, [&](TileLighter& lighter, int tile) {
    lighter.Light(pass, tile, samples, texels, background, image);
  });
}

}  // namespace rasterd
