#pragma once
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <vector>

#include "core/import/side_files.h"
#include "core/scene/material.h"

namespace rasterd {

// A list of looks that triangles pick from by index.
struct PropertyGroup {
  enum class Kind { kColors, kTexture, kLayers };
  struct Layer {
    const PropertyGroup* group;  // of colours or a texture
    bool multiplies;             // else it is laid over those below
  };

  Kind kind = Kind::kColors;
  bool is_material = false;  // its colours may be translucent, and do not vary over a triangle
  size_t first = 0;          // in Resources::colors or Resources::uvs
  size_t count = 0;
  TextureMap texture;  // with no image if that is missing
  bool transparent_outside = false;
  std::vector<Layer> layers;
  std::vector<uint32_t> layer_entries;  // for each entry, one for each layer
};

// The materials, colours and textures of one model part.
struct Resources {
  std::map<uint32_t, PropertyGroup> groups;
  Buffer<Color> colors;
  Buffer<Vec2f> uvs;

  [[nodiscard]] const PropertyGroup* Find(uint32_t id) const {
    const auto found = groups.find(id);
    return found == groups.end() ? nullptr : &found->second;
  }
};

Resources ReadResources(pugi::xml_node node, SideFiles& files, Warnings& warnings);

}  // namespace rasterd
