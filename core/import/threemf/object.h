#pragma once
#include <span>

#include "core/import/threemf/layers.h"
#include "core/import/threemf/part.h"
#include "core/import/threemf/slicer.h"

namespace rasterd {

// An object's mesh, and how a slicer's project says to treat it.
struct MeshObject {
  ModelPart& part;
  pugi::xml_node object;
  uint8_t filament;
  std::span<const SlicerVolume> ranges;
};

// The filament of each triangle, or 0 for one that is no solid. Empty if all have
// MeshObject::filament.
Buffer<uint8_t> FilamentsOf(const MeshObject& mesh);

// A node with the mesh's parts. With no `filament_colors`, filaments do not colour it.
Node ReadMeshObject(const MeshObject& mesh, std::span<const Rgba8> filament_colors,
                    LayerPainter& painter, Warnings& warnings);

inline Warning SkippedVolumesWarning() {
  return {"skipped_volumes",
          "The slicer project's modifiers, negative volumes and support blockers are not drawn."};
}

}  // namespace rasterd
