#include "core/trace/emitters.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/shade/pbr/features.h"
#include "core/trace/sampling.h"

namespace rasterd {
namespace {

Vec3 TwiceAreaOf(const std::array<Vec3f, 3>& corners) {
  return Cross(Widen(corners[1] - corners[0]), Widen(corners[2] - corners[0]));
}

}  // namespace

Emitters::Emitters(const RayScene& scene) : scene_(scene), densities_(scene.items.size()) {
  // Rays find so many more by themselves.
  constexpr size_t kMostTriangles = 1 << 20;
  double total = 0;
  for (uint32_t item = 0; item < scene.items.size(); ++item) {
    const Mesh& mesh = *scene.items[item].mesh;
    const Material& material = *scene.items[item].material;
    if (!Emits(material) || material.unlit || mesh.topology != Topology::kTriangles ||
        names_.size() + mesh.PrimitiveCount() > kMostTriangles) {
      continue;
    }
    densities_[item] = std::max(0.0F, Mean(material.emissive));
    for (uint32_t triangle = 0; triangle < mesh.PrimitiveCount(); ++triangle) {
      ThrowIfStopped();
      const double power =
          densities_[item] * Length(TwiceAreaOf(scene.CornersOf(item, triangle))) / 2;
      if (!(power > 0 && std::isfinite(power))) continue;
      names_.push_back({item, triangle});
      sums_.push_back(total += power);
    }
  }
  if (IsEmpty()) return;
  for (float& density : densities_) density = static_cast<float>(density / total);
}

Emitters::Spot Emitters::Choose(float first, float second) const {
  const double place = first * sums_.back();
  const auto chosen =
      std::ranges::upper_bound(sums_.begin(), sums_.end() - 1, place) - sums_.begin();
  const double before = chosen > 0 ? sums_[chosen - 1] : 0;
  const auto along = static_cast<float>(std::sqrt((place - before) / (sums_[chosen] - before)));
  const TriangleName name = names_[chosen];
  const std::array<Vec3f, 3> corners = scene_.CornersOf(name.item, name.triangle);
  const auto& [a, b, c] = corners;
  return {name, a + ((b - a) + (c - b) * second) * along, Narrow(Normalize(TwiceAreaOf(corners)))};
}

}  // namespace rasterd
