#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/import/gltf/document.h"
#include "core/mesh/face_numbers.h"
#include "core/scene/model.h"

namespace rasterd::gltf {

// The geometry of one primitive, in two steps so that the slow one can run in parallel.
class Primitive {
 public:
  // Finds its data. Only the positions and the indices must be sound. `earlier` counts the faces
  // of the primitives before it.
  Primitive(Document& document, const Field& primitive, const FaceCounts& earlier);

  // Sets the mesh, with only the vertices that it uses, and the deformation if there is one.
  [[nodiscard]] Part Build();
  // Of what Build left out.
  void WarnOfLosses() const;

 private:
  using Attributes = std::map<std::string, Accessor>;

  // Decodes into `attributes`, and returns the indices.
  Buffer<uint32_t> Decompress(Attributes& attributes);
  // Cuts each to `vertices`, and drops those that have fewer than `used`.
  Attributes Trim(Attributes attributes, size_t vertices, size_t used);
  void FindAttribute(Document& document, const char* name);
  // Before the mesh's vertices are renumbered.
  [[nodiscard]] SharedFaceNumbers NumberFaces(const Mesh& mesh) const;

  Field json_;
  Field draco_;
  SharedBytes draco_bytes_;
  std::map<std::string, Field> draco_ids_;
  std::optional<size_t> mode_;  // absent if the format has no such mode
  bool indexed_ = false;
  Attributes attributes_;  // compressed ones have no bytes
  Accessor indices_;
  FaceCounts earlier_;
  Accessor face_places_;  // in the file that this one was converted from, if they are given
  std::vector<Attributes> targets_;
  std::vector<std::pair<Field, Defect>> undecoded_;
  std::set<std::string> too_short_;  // names of attributes
  bool has_spare_indices_ = false;
};

}  // namespace rasterd::gltf
