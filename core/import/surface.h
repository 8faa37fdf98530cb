#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/scene/model.h"

namespace rasterd {

inline constexpr uint32_t kNoId = UINT32_MAX;

// An attribute with indices of its own. `ids` is empty, or has an entry for each of the mesh's
// indices: a place in `values`, or kNoId.
template <class T>
struct CornerValues {
  std::span<const T> values;
  Buffer<uint32_t> ids;
};

// Geometry as OBJ, STL, PLY and 3MF hold it. Corner values replace the mesh's own attributes.
struct RawSurface {
  Mesh mesh;
  bool welded = false;  // the positions are distinct, all used, and in order of first use
  CornerValues<Vec2f> uvs;
  CornerValues<Vec3f> normals;
  CornerValues<Color> colors;     // only without `normals`
  Buffer<uint32_t> material_ids;  // for each primitive; if empty, all are 0

  // Gives each triangle one colour. `palette` gets the values, and must outlive this.
  void SetFaceColors(std::span<const Rgba8> face_colors, Buffer<Color>& palette);
};

// Makes one part for each material that is used, in the order of `materials`, and keeps the order
// of the primitives within each. Generates or mends normals, sizes points, and puts vertices in
// order of first use. A null material stands for the default one, which is white under colours.
// A base colour texture replaces colours, since exporters write both for one look.
std::vector<Part> MakeParts(RawSurface surface,
                            std::span<const std::shared_ptr<const Material>> materials);

// With the default material.
std::vector<Part> MakeParts(RawSurface surface);

// A model of one node. Y is up, or Z if it lies in map coordinates.
Model MakeModel(std::vector<Part> parts, Vec3 origin, Warnings warnings);

}  // namespace rasterd
