#include "core/raster/draw_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/raster/transform.h"
#include "core/scene/extent.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

constexpr uint64_t kMostPrimitives = 2'000'000'000;

int CulledSign(Cull cull, const Item& item, int front_sign) {
  if (cull == Cull::kFront) return front_sign;
  const bool one_sided =
      !item.material->double_sided || AllHave(item.marks.get(), FaceMarks::kTwin);
  return cull == Cull::kBack || (cull == Cull::kAuto && one_sided) ? -front_sign : 0;
}

bool IsLayered(const Item& item) { return item.material->alpha_mode != AlphaMode::kOpaque; }

}  // namespace

DrawList::DrawList(std::span<const Item> scene_items, Cull cull) : items(scene_items) {
  draws.reserve(items.size() + 1);
  const bool any_layered = std::ranges::any_of(items, IsLayered);
  uint64_t vertices = 0;
  uint64_t primitives = 0;
  for (const Item& item : items) {
    // A mirror turns the winding round, but not which side is the outside.
    const int front_sign = Determinant3(item.transform) < 0 ? 1 : -1;
    const int culled_sign = CulledSign(cull, item, front_sign);
    const bool culls_twins =
        cull == Cull::kAuto && culled_sign == 0 && AnyHas(item.marks.get(), FaceMarks::kTwin);
    const double size = any_layered ? Diagonal(TransformBox(item.transform, item.mesh->bounds)) : 0;
    draws.push_back({vertices, static_cast<uint32_t>(primitives), static_cast<int8_t>(front_sign),
                     static_cast<int8_t>(culled_sign), IsLayered(item), culls_twins,
                     static_cast<float>(size)});
    vertices += (item.mesh->positions.size() + kVertexGroup - 1) / kVertexGroup * kVertexGroup;
    primitives += item.mesh->PrimitiveCount();
  }
  if (primitives > kMostPrimitives) {
    throw Error(
        ErrorKind::kTooLarge, "too_many_triangles",
        fmt::format("The scene draws {} triangles, counting each instance; the limit is {}.",
                    primitives, kMostPrimitives));
  }
  draws.push_back({vertices, static_cast<uint32_t>(primitives)});
}

size_t DrawList::ItemOfVertex(uint64_t vertex) const {
  const auto not_after = [&](const Draw& draw) { return draw.first_vertex <= vertex; };
  return std::partition_point(draws.begin(), draws.end(), not_after) - draws.begin() - 1;
}

size_t DrawList::ItemOfPrimitive(uint64_t primitive) const {
  const auto not_after = [&](const Draw& draw) { return draw.first_primitive <= primitive; };
  return std::partition_point(draws.begin(), draws.end(), not_after) - draws.begin() - 1;
}

}  // namespace rasterd
