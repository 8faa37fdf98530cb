#pragma once
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/import/dae/document.h"
#include "core/import/polygon_mesh.h"

namespace rasterd::dae {

// What the primitives that get one material have in common.
struct Slot {
  std::string_view symbol;
  uint32_t second_uv_set = kNoId;  // its number in the file

  bool operator<(const Slot& other) const {
    return std::tie(symbol, second_uv_set) < std::tie(other.symbol, other.second_uv_set);
  }
};

// The content of a <geometry>. Moving it keeps the spans of `groups` valid.
struct Geometry {
  Buffer<Vec3> points;  // those of the mesh's <vertices> come first
  Buffer<Vec3f> normals;
  Buffer<Vec2f> uvs;
  Buffer<Color> colors;
  std::vector<Slot> slots;
  FaceCounts face_counts;
  std::vector<PolygonMesh> groups;  // faces and lines, with and without colours; they lack `points`
};

// Of more than two sets of texture coordinates, `wanted_uv_sets` are kept; kNoId means the first.
Geometry ReadGeometry(const Document& document, Element geometry,
                      const std::set<uint32_t>& wanted_uv_sets, Warnings& warnings);

// The <source> of the positions in the <vertices> of a <geometry>.
Element PositionsOf(const Document& document, Element geometry);

}  // namespace rasterd::dae
