#pragma once
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "core/import/dae/textures.h"

namespace rasterd::dae {

// The names by which an effect's textures ask for sets of coordinates.
using Texcoords = std::set<std::string_view>;

// Reads the common profile of the effects that are drawn.
class Materials {
 public:
  // All must outlive this.
  Materials(const Document& document, const ModelFile& file, Warnings& warnings)
      : document_(document),
        textures_(document, file, warnings),
        baker_(warnings),
        warnings_(warnings) {}

  // Those of a <material>. It opens no file.
  const Texcoords& TexcoordsOf(Element material);
  // Null, with a warning, if the <material> has no effect that can be read.
  std::shared_ptr<const Material> Get(Element material, const Texcoords& on_second_set);

 private:
  const Document& document_;
  Textures textures_;
  MapBaker baker_;
  Warnings& warnings_;
  std::map<Element, Texcoords> texcoords_;
  std::map<std::pair<Element, Texcoords>, std::shared_ptr<const Material>> materials_;
};

}  // namespace rasterd::dae
