#include "core/frame/masks.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>

#include "core/base/error.h"
#include "core/frame/passes/centres.h"
#include "core/frame/passes/passes.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/geometry_values.h"

// Each object's masks, as bits for each tile and then as runs. Only where objects share a tile are
// they drawn again, one at a time.
namespace rasterd {
namespace {

constexpr int kBlockSide = 4;  // with one sample in a pixel
constexpr int kMostColumns = kTileBlockSide * kBlockSide;

// A column of a tile's pixels, with the top one in the lowest bit.
using Column = uint64_t;
using Columns = std::array<Column, kMostColumns>;

// The part of an object's masks that lies in one tile.
struct Piece {
  uint32_t object;
  int left, top;                // in the image
  std::vector<Column> columns;  // from `left`: the visible mask's and the amodal one's, in turn
};

struct MaskPieces {
  std::shared_ptr<std::vector<std::vector<Piece>>> by_tile;
};

// Sets each pixel's bit in masks[mask_of_slot[its slot]].
void MarkPixels(const Tile& tile, const uint32_t* mask_of_slot, Columns* masks) {
  TilePixels<uint32_t> owners;
  LookUpSlots(tile, mask_of_slot, owners);
  const Box blocks = tile.Blocks();
  for (int row = 0; row <= blocks.bottom; ++row) {
    for (int column = 0; column <= blocks.right; ++column) {
      const uint32_t* block = &owners[(row * kTileBlockSide + column) * size_t{kBlockSamples}];
      const int left = column * kBlockSide;
      const int top = row * kBlockSide;
      if (std::memcmp(block, block + 1, (kBlockSamples - 1) * sizeof *block) == 0) {
        for (int x = 0; x < kBlockSide; ++x) masks[*block][left + x] |= Column{0xF} << top;
        continue;
      }
      for (int i = 0; i < kBlockSamples; ++i) {
        masks[block[i]][left + i % kBlockSide] |= Column{1} << (top + i / kBlockSide);
      }
    }
  }
}

// Leaves out the empty columns at both ends.
void AddPiece(uint32_t object, const Box& pixels, const Columns& visible, const Columns& amodal,
              std::vector<Piece>& pieces) {
  const Column in_image = ~Column{0} >> (kMostColumns - pixels.Height());
  int first = 0;
  int end = pixels.Width();
  while (first < end && (amodal[first] & in_image) == 0) ++first;
  while (first < end && (amodal[end - 1] & in_image) == 0) --end;
  if (first == end) return;
  Piece& piece = pieces.emplace_back(Piece{object, pixels.left + first, pixels.top});
  piece.columns.reserve(size_t{2} * (end - first));
  for (int x = first; x < end; ++x) {
    piece.columns.push_back(visible[x] & in_image);
    piece.columns.push_back(amodal[x] & in_image);
  }
}

// Draws the objects of a tile one at a time, and then gives the tile its primitives back.
class SoloDrawer {
 public:
  SoloDrawer(const CameraSpace& space, TileWorker& worker)
      : space_(space),
        worker_(worker),
        all_(std::move(worker.tile.primitives)),
        occluders_(std::move(worker.tile.occluders)),
        first_layered_(worker.tile.first_layered),
        is_covered_(all_.size(), 1) {
    is_covered_[kEmptySlot] = 0;
  }
  SoloDrawer(const SoloDrawer&) = delete;
  SoloDrawer& operator=(const SoloDrawer&) = delete;
  ~SoloDrawer() {
    worker_.tile.primitives = std::move(all_);
    worker_.tile.occluders = std::move(occluders_);
    worker_.tile.first_layered = first_layered_;
  }

  Columns MaskOf(uint32_t object) {
    Tile& tile = worker_.tile;
    const auto add = [&](std::span<const Primitive* const> list) {
      const auto object_of = [&](const Primitive* primitive) {
        return space_.shading.list.items[primitive->item].object;
      };
      tile.primitives.insert(tile.primitives.end(),
                             std::ranges::lower_bound(list, object, {}, object_of),
                             std::ranges::upper_bound(list, object, {}, object_of));
    };
    tile.primitives.assign(1, nullptr);
    add(std::span(all_).subspan(1, first_layered_ - 1));
    tile.first_layered = static_cast<Slot>(tile.primitives.size());
    add(std::span(all_).subspan(first_layered_));
    DrawCentres(space_, worker_);
    std::array<Columns, 2> empty_and_covered{};
    MarkPixels(tile, is_covered_.data(), empty_and_covered.data());
    return empty_and_covered[1];
  }

 private:
  const CameraSpace& space_;
  TileWorker& worker_;
  Buffer<const Primitive*> all_;
  Buffer<const Primitive*> occluders_;
  Slot first_layered_;
  Buffer<uint32_t> is_covered_;  // by slot
};

void FindPieces(const CameraSpace& space, TileVisit& visit, std::vector<Piece>& pieces) {
  const Tile& tile = visit.worker.tile;
  // The tile's objects. Mask 0 is the background's, and theirs follow.
  std::vector<uint32_t> objects;
  Buffer<uint32_t> mask_of_slot(tile.primitives.size());
  mask_of_slot[kEmptySlot] = 0;
  for (size_t slot = 1; slot < mask_of_slot.size(); ++slot) {
    const uint32_t object = space.shading.list.items[tile.primitives[slot]->item].object;
    if (objects.empty() || objects.back() != object) objects.push_back(object);
    mask_of_slot[slot] = objects.size();
  }
  // One that has both opaque and layered primitives is listed twice.
  if (!tile.Layered().empty()) {
    const std::vector<uint32_t> listed = objects;
    std::ranges::sort(objects);
    objects.erase(std::unique(objects.begin(), objects.end()), objects.end());
    for (uint32_t& mask : std::span(mask_of_slot).subspan(1)) {
      mask = std::ranges::lower_bound(objects, listed[mask - 1]) - objects.begin() + 1;
    }
  }
  std::vector<Columns> visible(objects.size() + 1);
  MarkPixels(tile, mask_of_slot.data(), visible.data());

  const auto is_seen = [](const Columns& mask) { return mask != Columns{}; };
  const auto seen = std::count_if(visible.begin() + 1, visible.end(), is_seen);
  visit.NoteSeen(IsAnythingSeen(tile));
  std::optional<SoloDrawer> solo;
  for (size_t i = 0; i < objects.size(); ++i) {
    ThrowIfStopped();
    const Columns& own = visible[i + 1];
    const bool may_be_hidden = seen > (is_seen(own) ? 1 : 0);
    if (may_be_hidden && !solo) solo.emplace(space, visit.worker);
    AddPiece(objects[i], tile.pixels, own, may_be_hidden ? solo->MaskOf(objects[i]) : own, pieces);
  }
  if (solo) visit.holds_centres = false;
}

// The pieces are one object's in one column of tiles, from the top.
void AppendPieces(std::span<const Piece* const> pieces, const Viewport& viewport,
                  ObjectMasks::OfObject& masks) {
  const int first = pieces[0]->left >> viewport.tile_bits << viewport.tile_bits;
  for (int x = first; x < first + (1 << viewport.tile_bits); ++x) {
    for (const Piece* piece : pieces) {
      const size_t place = size_t{2} * static_cast<unsigned>(x - piece->left);
      if (place >= piece->columns.size()) continue;
      const uint32_t top_pixel = x * viewport.height + piece->top;
      masks.visible.AppendBits(piece->columns[place], top_pixel);
      masks.amodal.AppendBits(piece->columns[place + 1], top_pixel);
    }
  }
}

void JoinPieces(Drawing& drawing) {
  const Viewport& viewport = drawing.viewport;
  const auto& by_tile = *drawing.values.Get<MaskPieces>().by_tile;
  ObjectMasks masks;
  const Scene& scene = drawing.subject.scene;
  masks.objects.resize(std::max<size_t>(scene.objects.size(), scene.items.empty() ? 0 : 1));
  std::vector<const Piece*> pieces;
  for (int column = 0; column < viewport.tile_columns; ++column) {
    ThrowIfStopped();
    pieces.clear();
    for (int tile = column; tile < viewport.TileCount(); tile += viewport.tile_columns) {
      for (const Piece& piece : by_tile[tile]) pieces.push_back(&piece);
    }
    std::ranges::sort(pieces, {}, [](const Piece* p) { return std::tie(p->object, p->top); });
    for (auto first = pieces.begin(); first != pieces.end();) {
      const uint32_t object = (*first)->object;
      const auto end = std::ranges::upper_bound(first, pieces.end(), object, {}, &Piece::object);
      AppendPieces({first, end}, viewport, masks.objects[object]);
      first = end;
    }
  }
  drawing.frame.findings.Make<ObjectMasks>(std::move(masks));
}

TileSteps Start(Drawing& drawing) {
  const auto by_tile =
      std::make_shared<std::vector<std::vector<Piece>>>(drawing.viewport.TileCount());
  drawing.values.Make<MaskPieces>(MaskPieces{by_tile});
  return {[&space = drawing.values.Get<CameraSpace>(), by_tile](TileVisit& visit) {
    FindPieces(space, visit, (*by_tile)[visit.worker.tile.index]);
  }};
}

}  // namespace

Pass MaskPiecesPass() {
  return {.stage = "tiles",
          .reads = {ResourceOf<Centres>(), ResourceOf<CameraSpace>(), ResourceOf<BinsWithHidden>()},
          .writes = {ResourceOf<MaskPieces>()},
          .on_tiles = Start};
}

Pass MasksPass() {
  return {.reads = {ResourceOf<MaskPieces>()}, .writes = {Channel::kMasks}, .run = JoinPieces};
}

}  // namespace rasterd
