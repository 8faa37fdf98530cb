#pragma once
#include "core/shade/shader.h"
#include "core/shade/texture_filter.h"

namespace rasterd {

// Reads a material's maps over one run. Maps in a row that share texture coordinates, a footprint
// or a texture also share the work.
class MapReader {
 public:
  explicit MapReader(const ShadeInputs& inputs) : inputs_(inputs) {}

  // The bits of an Rgba8 for each fragment, until the next call; null if the map has no texture.
  const Lanes<int32_t>* Read(MapKind kind);

  // Of the map that was read last.
  [[nodiscard]] const Footprints& LastFootprints() const { return footprints_; }

 private:
  const ShadeInputs& inputs_;
  const TextureMap* last_ = nullptr;
  RunUvs uvs_;
  Footprints footprints_;
  Lanes<int32_t> texels_;
};

}  // namespace rasterd
