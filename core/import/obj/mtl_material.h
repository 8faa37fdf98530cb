#pragma once
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/import/map_baker.h"
#include "core/import/side_files.h"
#include "core/scene/material.h"

namespace rasterd {

// A material as its library writes it.
struct MtlDefinition {
  std::string_view name;
  std::string_view library;  // the path that textures are relative to
  // Blender writes its own shader's values: linear colours, and roughness as Ns.
  bool from_blender = false;
  std::map<std::string, std::string_view, std::less<>> statements;  // by lower-case keyword
};

Material MakeMtlMaterial(const MtlDefinition& definition, SideFiles& files, MapBaker& baker,
                         Warnings& warnings);

}  // namespace rasterd
