#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/math/vector.h"
#include "core/mesh/polygons.h"

namespace rasterd {

// The three lists that a corner indexes, in the order in which it names them.
enum ObjList : uint8_t { kObjPositions, kObjUvs, kObjNormals, kObjLists };
using ObjCounts = std::array<size_t, kObjLists>;

// The primitives of one topology.
struct ObjPrimitives {
  struct MaterialUse {
    size_t first_index;
    std::string_view name;
  };
  // From 0, or kNoId. The lists of uvs and normals end at the last corner that has one.
  std::array<std::vector<uint32_t>, kObjLists> ids;
  std::vector<MaterialUse> materials;
};

// What some whole lines of an OBJ file say.
struct ObjPiece {
  std::vector<Vec3> positions;
  std::vector<Vec3f> colors;  // ends at the last position that has one
  std::vector<Vec3f> polypaint;
  std::vector<Vec2f> uvs;
  std::vector<Vec3f> normals;
  std::array<ObjPrimitives, 3> primitives;  // points, lines, triangles
  std::vector<FacePolygon> polygons;
  std::vector<FacePolygon> polylines;  // those that are not one segment
  std::vector<std::string_view> libraries;
  // How long each list must be for the ids to be right; SIZE_MAX if they need an ObjContext.
  ObjCounts needed{};
  bool has_short_faces = false;
  bool has_bad_attributes = false;
  bool has_unreadable_uvs = false;
  bool has_free_forms = false;
};

// The lengths of the lists before a piece, and in the whole file.
struct ObjContext {
  ObjCounts before;
  ObjCounts total;
};

// `piece` is a part of `text`, which errors count lines in. With a context, all ids are checked.
ObjPiece ParseObjPiece(std::string_view text, std::string_view piece,
                       const std::optional<ObjContext>& context);

}  // namespace rasterd
