#pragma once
#include <optional>
#include <span>
#include <vector>

#include "core/raster/tile_pixels.h"
#include "core/shade/planes.h"

namespace rasterd {

// A primitive's vertices in its file's coordinates. Each w is padding.
struct FileCorners {
  Vec4f first;
  Vec4f first_rest;  // what rounding took from it, so that a point far out is rounded only once
  Vec4f to_second;
  Vec4f to_third;
};

// The place of a primitive among those of its mesh, from 0.
inline size_t PlaceInMesh(const DrawList& list, const Primitive& primitive) {
  return primitive.id - 1 - list.draws[primitive.item].first_primitive;
}

// Finds surface points in the coordinates of their objects' files. Each is blended from its
// primitive's own vertices, so it lies on the face however far the camera is.
class FilePositions {
 public:
  // What `frame` refers to must outlive this.
  explicit FilePositions(const ShadeFrame& frame);
  FilePositions(const FilePositions&) = delete;
  FilePositions& operator=(const FilePositions&) = delete;

  // For a tile that was drawn with one sample, and shows at most the rising slots `seen`. Sets up
  // `planes` anew. Empty pixels get zero, as do those of an object whose transform is singular.
  void Find(const Tile& tile, std::span<const Slot> seen, Planes& planes,
            TilePixels<Vec3f>& out) const;

 private:
  [[nodiscard]] std::optional<Mat4> MeshToFile(const Item& item) const;

  Viewport viewport_;  // perspective-correct, whatever the pipeline says
  ShadeFrame frame_;
  std::vector<std::optional<Mat4>> world_to_file_;  // as Scene::objects
};

}  // namespace rasterd
