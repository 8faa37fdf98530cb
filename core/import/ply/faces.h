#pragma once
#include <vector>

#include "core/import/ply/body.h"
#include "core/mesh/polygons.h"

namespace rasterd {

// The primitives in one block of a face, tristrips or edge element.
struct PlyPiece {
  Buffer<uint32_t> indices;
  std::vector<FacePolygon> polygons;
  // These are empty, or end at the last triangle that has one.
  std::vector<Vec3f> uvs;     // for each index, with a z of 0
  std::vector<Vec3f> colors;  // for each triangle
  std::vector<uint32_t> texture_numbers;
  bool has_short_faces = false;
  bool has_odd_uvs = false;
};

// Both append to `pieces`, and check the indices against `vertex_count`.
void ReadPlyFaces(PlyBody& body, const PlyElement& element, size_t vertex_count,
                  std::vector<PlyPiece>& pieces);
// False if the element does not name its two ends.
bool ReadPlyEdges(PlyBody& body, const PlyElement& element, size_t vertex_count,
                  std::vector<PlyPiece>& pieces);

}  // namespace rasterd
