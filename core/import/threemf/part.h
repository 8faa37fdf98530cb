#pragma once
#include <map>
#include <pugixml.hpp>
#include <string>

#include "core/import/side_files.h"
#include "core/import/threemf/lists.h"
#include "core/import/threemf/resources.h"

namespace rasterd {

// One .model file of a package. Ids mean something only within their part.
class ModelPart {
 public:
  // Errors name the part. `files` finds its textures.
  ModelPart(const SideFile& file, SideFiles& files);

  // Throws if there is none.
  [[nodiscard]] pugi::xml_node Object(uint32_t id) const;
  [[nodiscard]] pugi::xml_node Build() const;
  // The list that a mesh's child of this name stands for; empty if there is no such child.
  [[nodiscard]] const MeshList& ListOf(pugi::xml_node mesh, std::string_view name) const;
  [[nodiscard]] Error Failure(std::string_view detail) const;

  std::string path;
  std::string unit;
  double millimetres = 1;  // in one unit
  Resources resources;

 private:
  void Parse(std::string_view text);

  pugi::xml_document document_;
  std::vector<MeshList> lists_;
  std::map<uint32_t, pugi::xml_node> objects_;
};

}  // namespace rasterd
