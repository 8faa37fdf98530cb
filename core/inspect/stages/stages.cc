#include "core/inspect/stages/stages.h"

#include <utility>

#include "core/frame/passes/passes.h"

namespace rasterd {

std::vector<Resource> StageReads(std::initializer_list<Resource> more) {
  std::vector<Resource> reads = {ResourceOf<BinsForCentres>(), ResourceOf<BinsWithHidden>()};
  reads.insert(reads.end(), more);
  return reads;
}

Pass TileStagePass(Channel image, std::vector<Resource> reads,
                   void (*record)(TileVisit& visit, Frame& frame)) {
  const auto start = [record](Drawing& drawing) -> TileSteps {
    return {[record, &drawing](TileVisit& visit) { record(visit, drawing.frame); }};
  };
  return {.stage = "tiles", .reads = std::move(reads), .writes = {image}, .on_tiles = start};
}

}  // namespace rasterd
