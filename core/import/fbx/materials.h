#pragma once
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "core/import/fbx/textures.h"

namespace rasterd::fbx {

// Reads each material once. All arguments must outlive this.
class Materials {
 public:
  Materials(const Document& document, const ModelFile& file, Warnings& warnings)
      : document_(document),
        warnings_(warnings),
        baker_(warnings),
        textures_(document, file, baker_, warnings) {}

  // The first of a mesh's sets of texture coordinates, after its first, that the material names.
  // Empty if there is none.
  std::string_view SecondUvSet(const Object& material, std::span<const std::string_view> sets);

  // For a mesh with this second set, with the textures that its polygons add. `material` may be
  // null, and so is the result if there is nothing to make it from.
  std::shared_ptr<const Material> Read(const Object* material, std::span<const Link> added,
                                       std::string_view second_uv_set);

 private:
  using Key = std::pair<const Object*, std::vector<std::pair<std::string_view, const Object*>>>;

  // Its maps name their sets as those of Textures do.
  const Material& Unbound(const Object* material, std::span<const Link> added);
  Material Make(const Object* material, std::span<const Link> added);

  const Document& document_;
  Warnings& warnings_;
  MapBaker baker_;
  Textures textures_;
  std::map<Key, Material> unbound_;
  std::map<std::pair<const Material*, std::string_view>, std::shared_ptr<const Material>> bound_;
};

}  // namespace rasterd::fbx
