#pragma once
#include <map>
#include <string_view>
#include <vector>

#include "core/import/fbx/document.h"
#include "core/import/map_baker.h"
#include "core/import/side_files.h"

namespace rasterd::fbx {

// Reads each texture once. A map's `uv_set` is a number for UvSetName, as only a mesh can tell
// which of its sets has that name. All arguments must outlive this.
class Textures {
 public:
  Textures(const Document& document, const ModelFile& file, MapBaker& baker, Warnings& warnings);

  // Has no image, with a warning, if the texture cannot be drawn.
  TextureMap Read(const Object& texture) { return Read(texture, 0); }
  [[nodiscard]] std::string_view UvSetName(int uv_set) const { return uv_set_names_[uv_set]; }

  static bool IsTexture(const Object& object) {
    return object.kind == "Texture" || object.kind == "LayeredTexture";
  }

 private:
  TextureMap Read(const Object& texture, int depth);
  TextureMap ReadLayers(const Object& texture, int depth);
  TextureMap ReadWrapped(const Object& texture, int depth);
  TextureMap ReadPlain(const Object& texture, int depth);
  SharedImage Embedded(const Object* video);

  const Document& document_;
  const ModelFile& file_;
  SideFiles side_files_;
  MapBaker& baker_;
  Warnings& warnings_;
  std::map<const Object*, TextureMap> maps_;
  // Of the videos that share a file, only one holds its content.
  std::map<std::string_view, const Object*> holders_;
  std::map<const Object*, SharedImage> embedded_;
  std::vector<std::string_view> uv_set_names_ = {""};
  std::map<std::string_view, int> uv_sets_ = {{"", 0}};
};

}  // namespace rasterd::fbx
