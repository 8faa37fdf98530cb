#pragma once
#include <span>
#include <vector>

#include "core/import/surface.h"
#include "core/import/threemf/layers.h"
#include "core/import/threemf/lists.h"
#include "core/import/threemf/resources.h"

namespace rasterd {

// Triangles that have no looks yet.
struct BareSurface {
  Mesh mesh;                              // with positions, and perhaps normals
  Buffer<TriangleProperties> properties;  // empty, or for each triangle
};

// What else decides how an object's triangles look. Paint comes before any properties, and they
// before the other filaments. Filaments count from 1, and the spans of triangles may be empty.
struct ObjectLooks {
  TriangleProperties fallback;  // the object's own
  uint8_t filament;             // likewise
  std::span<const uint8_t> volume_filaments;
  std::span<const uint8_t> painted_filaments;  // 0 where there is no paint
  std::span<const Rgba8> filament_colors;
};

// Gives `surface` its materials, colours and texture coordinates, and makes its parts. Colours and
// coordinates that layers and gradients call for are added to `resources`.
std::vector<Part> DressObject(BareSurface surface, const ObjectLooks& looks, Resources& resources,
                              LayerPainter& painter, Warnings& warnings);

}  // namespace rasterd
