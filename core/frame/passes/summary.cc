#include <atomic>

#include "core/frame/passes/passes.h"

namespace rasterd {
namespace {

TileSteps Start(Drawing& drawing) {
  bool& anything_drawn = drawing.frame.anything_drawn;
  anything_drawn = false;
  return {[&anything_drawn](TileVisit& visit) {
    // Where no pass looks at the samples, a binned primitive counts.
    const std::atomic_ref any(anything_drawn);
    if (visit.shows_anything.value_or(true) && !any) any = true;
  }};
}

}  // namespace

Pass SummaryPass() {
  return {.stage = "tiles",
          .reads = {ResourceOf<Bins>()},
          .writes = {ResourceOf<Summary>()},
          .on_tiles = Start};
}

}  // namespace rasterd
