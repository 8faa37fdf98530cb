#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/raster/tile.h"
#include "core/shade/planes.h"
#include "core/shade/run.h"

// From a tile's samples to the work of shading: one fragment for each primitive seen in a pixel.
namespace rasterd {

// A pixel's weights add up to this when it is covered. It fits 16 bits, and divides by 4 and 255.
inline constexpr int32_t kFullWeight = 65280;

// A tag packs a fragment's pixel, its sample if each sample is shaded, and 16 bits of the caller's.
namespace tag {

inline constexpr int kSampleShift = 12;
inline constexpr int kValueShift = 16;
inline constexpr int32_t kPixelMask = (1 << kSampleShift) - 1;

constexpr int32_t Make(int pixel, int sample, uint32_t value) {
  return static_cast<int32_t>(pixel | sample << kSampleShift | value << kValueShift);
}
constexpr int Pixel(int32_t tag) { return tag & kPixelMask; }
constexpr int Sample(int32_t tag) { return tag >> kSampleShift & 3; }
constexpr uint32_t Value(int32_t tag) { return static_cast<uint32_t>(tag) >> kValueShift; }

}  // namespace tag

// Whether each sample is shaded at its own place, and not each pixel at its centre.
inline bool ShadesEachSample(const Tile& tile) {
  return tile.layout == &LayoutOf(Antialias::kSsaa4);
}

// Fragments in no particular order. No slot is kEmptySlot.
struct FragmentList {
  static constexpr int kCapacity = kTileSamples;

  void Add(Slot slot, int32_t fragment_tag) {
    slots[count] = slot;
    tags[count++] = fragment_tag;
  }

  int count = 0;
  alignas(64) std::array<Slot, kCapacity + 16> slots;
  std::array<int32_t, kCapacity + 16> tags;
};

// The opaque fragments of a tile, with weights as their tags' values. Most pixels have only one, so
// the first of each stays in place, by pixel, and only the others are listed.
struct TileFragments {
  const Slot* first_slots;
  alignas(64) std::array<Slot, kTileSamples / 4> gathered_slots;  // behind first_slots, at 4x
  std::array<int32_t, kTileSamples / 4> first_weights;            // at 4x
  FragmentList others;
};

void FindFragments(const Tile& tile, TileFragments& out);

// Moves the first fragments to the list, where they can be sorted by surface.
void ListFirstFragments(const Tile& tile, TileFragments& fragments);

// Finds the slots that are seen, in rising order. Keeps its memory.
class SeenSlots {
 public:
  // Returns all of the tile's slots if they are too few to be worth the search.
  std::span<const Slot> Find(const Tile& tile, const TileFragments& fragments);
  // The slots from `first` to the tile's last.
  std::span<const Slot> From(const Tile& tile, Slot first);

 private:
  Buffer<uint8_t> marks_;
  Buffer<Slot> slots_;
};

// Cuts lists into runs of one surface. Keeps its memory.
class RunMaker {
 public:
  using Visit = std::function<void(const Surface& surface, const Run& run, const int32_t* tags)>;

  // The planes must have been set up for the list's slots.
  void ForEachRun(const Tile& tile, const Planes& planes, const FragmentList& list,
                  const Visit& visit);

 private:
  FragmentList sorted_;
  std::vector<int> ends_;
};

}  // namespace rasterd
