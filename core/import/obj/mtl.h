#pragma once
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "core/import/obj/mtl_material.h"
#include "core/import/side_files.h"

namespace rasterd {

// The materials that an OBJ file's libraries define. Only those asked for look for their textures.
class MtlLibrary {
 public:
  // Both must outlive this.
  MtlLibrary(const ModelFile& file, Warnings& warnings)
      : file_(file), warnings_(warnings), side_files_(file, warnings) {}

  // Reads what follows "mtllib": one name, which may hold spaces, or several. If one is missing,
  // the library with the model's own name stands in. Either way there is a warning.
  void Load(std::string_view names);

  // Null, with a warning, if no library defines it.
  std::shared_ptr<const Material> Find(std::string_view name);
  // The only material, if there is just one and it has a texture; else null.
  std::shared_ptr<const Material> SoleTextured();

 private:
  bool LoadFile(std::string_view name);
  // Reads the library with the model's own name, once. Empty unless that adds a file.
  std::string LoadCompanion();
  // False if the file has been read before.
  bool Read(const SideFile& file, bool may_redefine);
  [[nodiscard]] const MtlDefinition* DefinitionOf(std::string_view name) const;

  const ModelFile& file_;
  Warnings& warnings_;
  SideFiles side_files_;
  MapBaker baker_{warnings_};
  std::set<std::string_view> seen_lines_;
  std::map<std::string, SharedBytes> files_;  // which the definitions point into
  std::map<std::string_view, MtlDefinition> definitions_;
  std::map<std::string, std::string_view> names_by_loose_spelling_;
  bool incomplete_ = false;
  bool has_sought_companion_ = false;
};

}  // namespace rasterd
