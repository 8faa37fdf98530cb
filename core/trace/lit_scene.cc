#include "core/trace/lit_scene.h"

#include <algorithm>
#include <numeric>

#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/shadow/shadow_map.h"

namespace rasterd {

LitScene::LitScene(const ShadeFrame& frame)
    : rays(frame.list.items),
      emitters(rays),
      sky(frame.pbr->environment),
      ranks(rays.items.size()) {
  for (const Light& light : frame.scene.lights) {
    if (light.type == LightType::kAmbient) continue;
    lamps.push_back({Lights({&light, 1}, Translation(-rays.centre)).others[0], SpreadOf(light),
                     frame.scene.light_shadows && light.shadow.value_or(true)});
    has_wide_lamps |= lamps.back().spread > 0;
  }
  std::vector<uint32_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t item) { return frame.surfaces.of_item[item]; });
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
}

}  // namespace rasterd
