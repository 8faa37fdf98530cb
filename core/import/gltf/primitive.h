#pragma once
#include <map>
#include <string>
#include <vector>

#include "core/import/gltf/document.h"
#include "core/scene/model.h"

namespace rasterd::gltf {

// The geometry of one primitive, in two steps so that the slow one can run in parallel.
class Primitive {
 public:
  // Finds its data.
  Primitive(Document& document, const Field& primitive);

  // Sets the mesh, with only the vertices that it uses, and the deformation if there is one.
  [[nodiscard]] Part Build() const;

 private:
  using Attributes = std::map<std::string, Accessor>;

  // Decodes into `attributes`, and returns the indices.
  Buffer<uint32_t> Decompress(Attributes& attributes) const;
  void CheckCounts(const Attributes& attributes, size_t vertices) const;

  Field json_;
  Field draco_;
  SharedBytes draco_bytes_;
  Attributes attributes_;  // compressed ones have no bytes
  Accessor indices_;
  std::vector<Attributes> targets_;
};

}  // namespace rasterd::gltf
