#include "core/inspect/stages/recorder.h"

#include <fmt/core.h>

#include <atomic>
#include <functional>
#include <map>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/frame/data_buffers.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

void CheckMemory(Channels channels, const Frame& frame) {
  constexpr uint64_t kMostMebibytes = 4096;
  uint64_t bytes = 0;
  ForEachStage([&](const auto& stage) {
    if (!Has(channels, stage)) return;
    bytes += sizeof(stage.empty) * frame.width * frame.height >> 2 * CellBits(stage.cell, frame);
  });
  if (bytes >> 20 <= kMostMebibytes) return;
  throw Error(ErrorKind::kTooLarge, "outputs_too_large",
              fmt::format("At {}x{}, these stage buffers need {} MiB, and the limit is {} MiB. Ask "
                          "for fewer at once, or for a smaller size.",
                          frame.width, frame.height, bytes >> 20, kMostMebibytes));
}

// Otherwise any cell may be left as it is, so the image is cleared first.
template <class T>
bool FillsWholeTiles(const Stage<T>& stage) {
  return stage.record_tile != nullptr && !stage.marks_only;
}

template <class T>
void Prepare(const Stage<T>& stage, const Viewport& viewport, Frame& frame,
             GeometryOptions& options) {
  if (!frame.stages.contains(stage.name)) frame.stages[stage.name] = Image<T>();
  Image<T>& image = frame[stage];
  const Box cells = viewport.Pixels().Shifted(CellBits(stage.cell, frame));
  image.Resize(cells.right + 1, cells.bottom + 1);
  if (!FillsWholeTiles(stage)) {
    ParallelRanges(image.height, 128, [&](size_t top, size_t end) {
      FillBox({0, static_cast<int>(top), cells.right, static_cast<int>(end) - 1}, stage.empty,
              image);
    });
  }
  // For every stage alike, so that none depends on which others are asked for.
  options.pixel_centres = true;
  options.keep_hidden = true;
  options.keep_dropped |= stage.record_dropped != nullptr;
  if (stage.record_vertices == nullptr) return;
  options.on_vertices = [&stage, &image, others = options.on_vertices](auto vertices) {
    if (others) others(vertices);
    stage.record_vertices(vertices, image);
  };
}

// What a frame's stages do with each tile.
class TileRecorder {
 public:
  explicit TileRecorder(const ShadeFrame& pass) : pass_(pass) {}

  template <class T>
  void Add(const Stage<T>& stage, int cell_bits, Image<T>& image) {
    records_[stage.moment].emplace_back(
        [this, &stage, &image](TileWorker& worker) { stage.record_tile(pass_, worker, image); });
    varyings_.extra |= stage.varyings;
    if (!FillsWholeTiles(stage)) return;
    clears_.emplace_back([&stage, &image, cell_bits](const Box& pixels) {
      FillBox(pixels.Shifted(cell_bits), stage.empty, image);
    });
  }

  void Record(TileWorker& worker) const {
    Moment reached = Moment::kBinned;
    for (const auto& [moment, records] : records_) {
      if (reached < Moment::kDrawn && moment >= Moment::kDrawn) DrawCentres(pass_, false, worker);
      if (moment == Moment::kSetUp) SetUp(worker.tile, worker.scratch);
      reached = moment;
      for (const auto& record : records) record(worker);
    }
  }

  void Clear(const Box& pixels) const {
    for (const auto& clear : clears_) clear(pixels);
  }

 private:
  void SetUp(const Tile& tile, ShadeScratch& scratch) const {
    FindFragments(tile, scratch.fragments);
    scratch.planes.SetUp(pass_, tile, scratch.seen.Find(tile, scratch.fragments), varyings_);
    ListFirstFragments(tile, scratch.fragments);
  }

  const ShadeFrame& pass_;
  std::map<Moment, std::vector<std::function<void(TileWorker&)>>> records_;
  std::vector<std::function<void(const Box&)>> clears_;
  VaryingChoice varyings_ = {&Surface::for_base_color, 0};
};

}  // namespace

GeometryOptions PrepareStages(Channels channels, const Viewport& viewport, Frame& frame) {
  frame.tile_bits = viewport.tile_bits;
  frame.block_bits = viewport.layout->block_bits;
  CheckMemory(channels, frame);
  GeometryOptions options;
  ForEachStage([&](const auto& stage) {
    if (Has(channels, stage)) {
      Prepare(stage, viewport, frame, options);
    } else {
      frame.stages.erase(stage.name);
    }
  });
  return options;
}

bool RecordStages(const ShadeFrame& pass, const Bins& bins, TilePass& tiles, Frame& frame) {
  if (frame.stages.empty()) return false;
  TileRecorder recorder(pass);
  ForEachStage([&](const auto& stage) {
    if (!frame.stages.contains(stage.name)) return;
    if (stage.record_dropped != nullptr) stage.record_dropped(pass, bins, frame[stage]);
    if (stage.record_tile != nullptr)
      recorder.Add(stage, CellBits(stage.cell, frame), frame[stage]);
  });
  std::atomic<bool> any = false;
  const auto draw = [&](TileWorker& worker) {
    if (!any) any = true;
    recorder.Record(worker);
  };
  tiles.Run(pass.viewport, bins, draw, [&](const Box& pixels) { recorder.Clear(pixels); });
  return any;
}

}  // namespace rasterd
