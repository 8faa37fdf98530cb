#include "core/scene/shown_parts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/stopping.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

double LeastShownAlpha(const Material& material) {
  constexpr double kFaintest = 0.02;
  return material.alpha_mode == AlphaMode::kMask ? material.alpha_cutoff : kFaintest;
}

// Null if it has no say in the alpha.
const TextureMap* AlphaMapOf(const Item& item) {
  const TextureMap& map = item.material->Map(MapKind::kBaseColor);
  const bool has_alpha = map.texture && !map.texture->opaque;
  return has_alpha && !item.mesh->uvs[map.uv_set].empty() ? &map : nullptr;
}

// A point on a mesh.
struct Spot {
  Vec3 position;
  Vec3 uv;       // in the image, as x and y
  double alpha;  // but for the texture's

  [[nodiscard]] Spot Towards(const Spot& other, double share) const {
    return {position + (other.position - position) * share, uv + (other.uv - uv) * share,
            alpha + (other.alpha - alpha) * share};
  }
};
using Patch = std::array<Spot, 3>;

Patch PatchOf(const Item& item, const TextureMap* map, size_t triangle) {
  const Mesh& mesh = *item.mesh;
  const auto spot = [&](size_t corner) -> Spot {
    const uint32_t vertex = mesh.indices[3 * triangle + corner];
    Vec3 uv = {0, 0, 0};
    if (map != nullptr) {
      const Vec3f own = {mesh.uvs[map->uv_set][vertex].x, mesh.uvs[map->uv_set][vertex].y, 1};
      uv = {Dot(map->uv_transform[0], own), Dot(map->uv_transform[1], own), 0};
    }
    return {Widen(mesh.positions[vertex]), uv,
            item.material->base_color.a * (mesh.colors.empty() ? 1 : mesh.colors[vertex].a)};
  };
  return {spot(0), spot(1), spot(2)};
}

// The first and the last of `count` equal parts of an image's side that an interval touches.
std::pair<int, int> PartsWithin(double low, double high, Wrap wrap, int count) {
  if (!(low <= high) || !std::isfinite(high - low)) return {0, count - 1};
  if (wrap != Wrap::kClamp) {
    const double repeat = std::floor(low);
    if (high > repeat + 1) return {0, count - 1};
    low -= repeat;
    high -= repeat;
    if (wrap == Wrap::kMirror && std::fmod(repeat, 2) != 0) low = 1 - std::exchange(high, 1 - low);
  }
  const auto part = [&](double at) {
    return static_cast<int>(std::clamp(at * count, 0.0, count - 1.0));
  };
  return {part(low), part(high)};
}

const Rgba8* RowOf(const Texture& texture, int y) {
  return &texture.texels[texture.level_start[0] + static_cast<size_t>(y) * (texture.width + 1)];
}

double AlphaAt(const TextureMap& map, Vec3 uv) {
  const Texture& texture = *map.texture;
  const int x = PartsWithin(uv.x, uv.x, map.sampler.wrap_u, texture.width).first;
  const int y = PartsWithin(uv.y, uv.y, map.sampler.wrap_v, texture.height).first;
  return RowOf(texture, y)[x].a / 255.0;
}

// Cuts patches into quarters until each shows, is hidden or is small.
struct PatchCutter {
  void Add(const Patch& patch) {
    check.Step();
    const auto [least, most] = std::minmax({patch[0].alpha, patch[1].alpha, patch[2].alpha});
    if (most < least_alpha) return;
    Bounds box;
    Bounds uvs;
    for (const Spot& spot : patch) {
      box.Add(spot.position);
      uvs.Add(spot.uv);
    }
    using Share = ShownCells::Share;
    const Share share = cells != nullptr ? cells->Within(uvs, sampler) : Share::kAll;
    if (share == Share::kNone) return;
    const bool is_settled = share == Share::kAll && least >= least_alpha;
    if (is_settled || !(Length(box.Size()) > smallest) || box.IsEmpty() || --splits_left < 0) {
      for (const Spot& spot : patch) points.push_back(Narrow(spot.position));
      return;
    }
    const auto& [a, b, c] = patch;
    const Patch middle = {a.Towards(b, 0.5), b.Towards(c, 0.5), c.Towards(a, 0.5)};
    Add({a, middle[0], middle[2]});
    Add({b, middle[1], middle[0]});
    Add({c, middle[2], middle[1]});
    Add(middle);
  }

  double least_alpha;
  double smallest;
  const ShownCells* cells;
  Sampler sampler;
  int64_t& splits_left;
  Buffer<Vec3f>& points;
  StopCheck check;
};

}  // namespace

bool IsTooFaint(const Material& material) {
  return material.alpha_mode != AlphaMode::kOpaque &&
         material.base_color.a < LeastShownAlpha(material);
}

bool HasVaryingAlpha(const Item& item) {
  return item.material->alpha_mode != AlphaMode::kOpaque &&
         item.mesh->topology == Topology::kTriangles &&
         (AlphaMapOf(item) != nullptr || !item.mesh->colors.empty());
}

Bounds SampleShownBox(const Item& item) {
  constexpr size_t kMostSamples = 256;
  constexpr size_t kMostInTriangle = 64;
  // Steps of these fill a square evenly.
  constexpr std::array kSteps = {0.7548776662466927, 0.5698402909980532};
  const TextureMap* map = AlphaMapOf(item);
  const size_t triangles = item.mesh->PrimitiveCount();
  const size_t samples = std::min(kMostSamples, kMostInTriangle * triangles);
  Bounds box;
  for (size_t i = 0; i < samples; ++i) {
    const auto share = [&](int k) { return std::fmod(static_cast<double>(i) * kSteps[k], 1); };
    const auto [a, b, c] = PatchOf(item, map, i * triangles / samples);
    const Spot spot = a.Towards(b.Towards(c, share(0)), std::sqrt(share(1)));
    const double alpha = spot.alpha * (map != nullptr ? AlphaAt(*map, spot.uv) : 1);
    if (alpha >= LeastShownAlpha(*item.material)) box.Add(spot.position);
  }
  return box;
}

ShownCells::ShownCells(const Texture& texture, int least_alpha) {
  constexpr int kSide = 256;
  columns_ = std::min(kSide, texture.width);
  rows_ = std::min(kSide, texture.height);
  sums_.resize(size_t{1} * (columns_ + 1) * (rows_ + 1));
  std::vector<uint8_t> most(texture.width);
  // A texel that lies in two cells counts in both.
  const auto texels_of = [](int cell, int cells, int size) {
    return std::pair(cell * size / cells, ((cell + 1) * size + cells - 1) / cells);
  };
  for (int row = 0; row < rows_; ++row) {
    ThrowIfStopped();
    std::ranges::fill(most, 0);
    const auto [top, bottom] = texels_of(row, rows_, texture.height);
    for (int y = top; y < bottom; ++y) {
      const Rgba8* texels = RowOf(texture, y);
      for (size_t x = 0; x < most.size(); ++x) most[x] = std::max(most[x], texels[x].a);
    }
    int32_t* sums = &sums_[size_t{1} * (row + 1) * (columns_ + 1) + 1];
    int32_t in_row = 0;
    for (int column = 0; column < columns_; ++column) {
      const auto [left, right] = texels_of(column, columns_, texture.width);
      if (*std::max_element(most.begin() + left, most.begin() + right) >= least_alpha) ++in_row;
      sums[column] = sums[column - columns_ - 1] + in_row;
    }
  }
}

ShownCells::Share ShownCells::Within(const Bounds& box, const Sampler& sampler) const {
  const auto [left, right] = PartsWithin(box.low.x, box.high.x, sampler.wrap_u, columns_);
  const auto [top, bottom] = PartsWithin(box.low.y, box.high.y, sampler.wrap_v, rows_);
  const auto sum = [&](int x, int y) { return sums_[size_t{1} * y * (columns_ + 1) + x]; };
  const int32_t shown =
      sum(right + 1, bottom + 1) - sum(left, bottom + 1) - sum(right + 1, top) + sum(left, top);
  if (shown == 0) return Share::kNone;
  return shown == (right + 1 - left) * (bottom + 1 - top) ? Share::kAll : Share::kSome;
}

std::shared_ptr<const Mesh> ShownPartFinder::Find(const Item& item) {
  constexpr double kSmallestPatch = 1.0 / 256;  // of the mesh
  const Material& material = *item.material;
  const TextureMap* map = AlphaMapOf(item);
  const double least_alpha = LeastShownAlpha(material);
  const ShownCells* cells = nullptr;
  if (map != nullptr && least_alpha > 0) {
    const auto code =
        static_cast<int>(std::clamp(255 * least_alpha / material.base_color.a, 1.0, 255.0));
    cells = &cells_.try_emplace({map->texture.get(), code}, *map->texture, code).first->second;
  }
  Mesh shown = {.topology = Topology::kPoints};
  PatchCutter cutter = {least_alpha,  kSmallestPatch * Length(item.mesh->bounds.Size()),
                        cells,        material.Map(MapKind::kBaseColor).sampler,
                        splits_left_, shown.positions};
  for (size_t t = 0; t < item.mesh->PrimitiveCount(); ++t) {
    if (!Has(item.marks.get(), t, FaceMarks::kBackdrop)) cutter.Add(PatchOf(item, map, t));
  }
  return FinishMesh(std::move(shown));
}

}  // namespace rasterd
