#pragma once
#include <bitset>
#include <span>

#include "core/import/threemf/face_order.h"
#include "core/import/threemf/looks.h"
#include "core/import/threemf/part.h"
#include "core/import/threemf/slicer.h"

namespace rasterd {

// An object with a mesh or a slice stack, and how a slicer's project says to treat it.
struct MeshObject {
  ModelPart& part;
  pugi::xml_node object;
  uint8_t filament;
  std::span<const SlicerVolume> ranges;

  [[nodiscard]] const MeshList& Triangles() const {
    return part.ListOf(MeshOf(object), "triangles");
  }
  [[nodiscard]] size_t BeamCount() const;
};

// Those that show on its solid volumes, by their numbers.
std::bitset<256> FilamentsUsedBy(const MeshObject& mesh);

// What the objects of one model share.
struct ObjectContext {
  ModelParts& parts;
  std::span<const Rgba8> filament_colors;  // with none, filaments do not colour an object
  double triangles_per_beam;
  FaceOrder& faces;
  LayerPainter& painter;
  Warnings& warnings;
};

// A node with the parts of the object's triangles and lattice, or else of its slices.
Node ReadMeshObject(const MeshObject& mesh, const ObjectContext& context);

inline Warning SkippedVolumesWarning() {
  return {"skipped_volumes",
          "The slicer project's modifiers, negative volumes and support blockers are not drawn."};
}

}  // namespace rasterd
