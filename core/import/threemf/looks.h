#pragma once
#include <span>
#include <vector>

#include "core/import/surface.h"
#include "core/import/threemf/layers.h"
#include "core/import/threemf/lists.h"
#include "core/import/threemf/resources.h"

namespace rasterd {

// What decides how an object's triangles look. The spans of triangles may be empty.
struct ObjectLooks {
  std::span<const TriangleProperties> properties;  // for each triangle
  TriangleProperties fallback;                     // the object's own
  std::span<const uint8_t> filaments;              // for each triangle with no property, from 1
  std::span<const Rgba8> filament_colors;
};

// Gives `surface` its materials, colours and texture coordinates, and makes its parts. Colours and
// coordinates that layers call for are added to `resources`.
std::vector<Part> DressObject(RawSurface surface, const ObjectLooks& looks, Resources& resources,
                              LayerPainter& painter, Warnings& warnings);

}  // namespace rasterd
