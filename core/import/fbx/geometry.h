#pragma once
#include <string_view>
#include <vector>

#include "core/import/fbx/deformers.h"
#include "core/import/fbx/layers.h"

namespace rasterd::fbx {

struct Geometry {
  std::vector<MeshPiece> pieces;
  FaceCounts face_counts;
  std::vector<SlotSource> slots;
  Vec3 origin = {0, 0, 0};  // add this to a position to get the file's
  Skin joints;              // as in Deformers
  std::vector<ShapeControl> controls;
  Warnings warnings;
};

// The names of a mesh's sets of texture coordinates.
std::vector<std::string_view> UvSetNames(const Object& geometry);

// Reads a mesh or a line. Its first set of texture coordinates is kept, and the one named
// `second_uv_set`. May be called from several threads.
Geometry ReadGeometry(const Document& document, const Hierarchy& hierarchy, const Object& object,
                      std::string_view second_uv_set);

}  // namespace rasterd::fbx
