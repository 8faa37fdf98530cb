#pragma once
#include <span>
#include <string_view>

#include "core/frame/frame.h"
#include "core/frame/tile_workers.h"
#include "core/inspect/pictures/pictures.h"

namespace rasterd {

// What one value of a stage's image stands for.
enum class Cell { kPixel, kBlock, kTile };

// The cell is 1 << CellBits pixels wide.
inline int CellBits(Cell cell, const Frame& frame) {
  return cell == Cell::kTile ? frame.tile_bits : cell == Cell::kBlock ? frame.block_bits : 0;
}

// How far the worker's tile has come when a stage records it.
enum class Moment {
  kBinned,  // its primitives are listed
  kDrawn,   // it holds the nearest surface at each pixel's centre
  kSetUp,   // the fragments of those surfaces are listed, and their planes are set up
};

// All there is to say about a buffer that shows what the pipeline did. It gives the outputs
// NAME.png and NAME.npy. T is uint8_t, or is made of floats or of uint32_t.
template <class T>
struct Stage {
  std::string_view name;
  int panel = 0;  // its place on the sheet of stages, from 1; 0 leaves it off
  Cell cell = Cell::kPixel;
  T empty{};  // where nothing is recorded

  // One of these three fills the image. The first runs on several threads at once. The second gets
  // bins that have kept the dropped triangles. The third runs for each tile that has a primitive.
  void (*record_vertices)(std::span<const ScreenVertex> vertices, Image<T>& image) = nullptr;
  void (*record_dropped)(const ShadeFrame& pass, const Bins& bins, Image<T>& image) = nullptr;
  void (*record_tile)(const ShadeFrame& pass, TileWorker& worker, Image<T>& image) = nullptr;
  Moment moment = Moment::kBinned;
  Varyings varyings = 0;    // the planes that it needs at kSetUp, beside those of the base colour
  bool marks_only = false;  // record_tile only marks cells, even outside its tile

  Picture (*paint)(const Frame& frame, const Image<T>& image) = nullptr;
  Channels paint_needs;             // other images that `paint` reads
  T (*to_npy)(T stored) = nullptr;  // if NAME.npy does not hold the values as they are stored
};

}  // namespace rasterd
