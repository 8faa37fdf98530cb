#include "core/frame/passes/solids.h"

#include <algorithm>
#include <iterator>
#include <memory>

#include "core/frame/passes/passes.h"
#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

bool IsSolid(const Item& item) { return !Transmits(*item.material); }

std::vector<Item> SolidItems(const Scene& scene) {
  std::vector<Item> items;
  std::ranges::copy_if(scene.items, std::back_inserter(items), IsSolid);
  return items;
}

}  // namespace

Solids::Solids(const Subject& subject)
    : items(SolidItems(subject.scene)), drawables(items, subject.pipeline) {}

bool HasGlass(const Subject& subject) {
  return subject.pipeline.shading == Shading::kPbr && !IsTraced(subject) &&
         std::ranges::any_of(subject.drawables.surfaces.surfaces,
                             [](const Surface& surface) { return Transmits(*surface.material); });
}

std::optional<Pass> SolidsPass(const Subject& subject) {
  if (!HasGlass(subject)) return std::nullopt;
  const auto run = [solids = std::make_shared<std::optional<Solids>>()](Drawing& drawing) {
    if (!*solids) solids->emplace(drawing.subject);
    drawing.values.Lend(**solids);
  };
  return Pass{.stage = "effects", .writes = {ResourceOf<Solids>()}, .run = run};
}

}  // namespace rasterd
