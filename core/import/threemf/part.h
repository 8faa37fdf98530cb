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
  ModelPart(const SideFile& file, SideFiles& files, Warnings& warnings);

  // These two throw if there is none.
  [[nodiscard]] pugi::xml_node Object(uint32_t id) const;
  [[nodiscard]] pugi::xml_node SliceStack(uint32_t id) const;
  [[nodiscard]] const std::map<uint32_t, pugi::xml_node>& Objects() const { return objects_; }
  [[nodiscard]] pugi::xml_node Build() const;
  [[nodiscard]] std::string_view Metadata(std::string_view name) const;
  // The list that an element such as <vertices> stands for; empty if it is null.
  [[nodiscard]] const MeshList& ListIn(pugi::xml_node element) const;
  [[nodiscard]] const MeshList& ListOf(pugi::xml_node parent, std::string_view name) const;
  [[nodiscard]] Error Failure(std::string_view detail) const;

  std::string path;
  std::string unit;
  double millimetres = 1;  // in one unit
  Resources resources;

 private:
  void Parse(Warnings& warnings);
  void ReadUnit(Warnings& warnings);
  void CheckExtensions(Warnings& warnings) const;

  SharedBytes text_;  // which the lists point into
  pugi::xml_document document_;
  std::vector<MeshList> lists_;
  std::map<uint32_t, pugi::xml_node> objects_;
  std::map<uint32_t, pugi::xml_node> slice_stacks_;
};

// Reads each part of a package once.
class ModelParts {
 public:
  // Both must outlive this.
  ModelParts(SideFiles& files, Warnings& warnings) : files_(files), warnings_(warnings) {}

  // Throws if it is missing or broken.
  ModelPart& Open(std::string_view path);
  // The part that a reference in `from` means. Without a path, that is `from`.
  ModelPart& Follow(ModelPart& from, std::string_view path) {
    return path.empty() ? from : Open(path);
  }

 private:
  SideFiles& files_;
  Warnings& warnings_;
  std::map<std::string, ModelPart> parts_;
  std::map<std::string, Error, std::less<>> failures_;
};

// An object's <mesh> or <displacementmesh>; null if it has neither.
pugi::xml_node MeshOf(pugi::xml_node object);

}  // namespace rasterd
