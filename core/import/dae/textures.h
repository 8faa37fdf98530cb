#pragma once
#include <map>

#include "core/import/dae/document.h"
#include "core/import/map_baker.h"
#include "core/import/side_files.h"

namespace rasterd::dae {

// The values that a material's effect refers to by name.
class Parameters {
 public:
  // From the outermost scope to the innermost, whose <newparam> or <setparam> wins.
  Parameters(const Document& document, std::initializer_list<Element> scopes);

  // Null if there is none.
  [[nodiscard]] Element Find(std::string_view name) const;

 private:
  std::map<std::string_view, Element> elements_;
};

// Finds the images of a file's textures, each once.
class Textures {
 public:
  // All must outlive this.
  Textures(const Document& document, const ModelFile& file, Warnings& warnings)
      : document_(document), side_files_(file, warnings), warnings_(warnings) {}

  // Reads a <texture>, but for its set of coordinates. If the image is missing, it warns.
  TextureMap Read(Element texture, const Parameters& parameters);

 private:
  SharedImage Load(Element image);

  const Document& document_;
  SideFiles side_files_;
  Warnings& warnings_;
  std::map<Element, SharedImage> images_;
};

// The path in a URI, which may still have percent escapes.
std::string_view PathOfUri(std::string_view uri);

}  // namespace rasterd::dae
