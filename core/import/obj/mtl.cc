#include "core/import/obj/mtl.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/import/scanner.h"

namespace rasterd {

void MtlLibrary::Load(std::string_view names) {
  ThrowIfStopped();
  if (names.empty() || !seen_lines_.insert(names).second || LoadFile(Unquote(names))) return;
  std::vector<std::string_view> missing;
  bool found = false;
  for (Scanner scanner(names); !scanner.AtLineEnd();) {
    const std::string_view name = Unquote(scanner.ReadWord());
    if (LoadFile(name)) {
      found = true;
    } else {
      missing.push_back(name);
    }
  }
  if (!found) missing = {Unquote(names)};
  for (const std::string_view name : missing) {
    warnings_.Add(side_files_.Missing("material library", name));
    incomplete_ = true;
  }
}

bool MtlLibrary::LoadFile(std::string_view name) {
  std::optional<SideFile> file = side_files_.FindContent(name);
  if (!file) return false;
  const auto [entry, added] = files_.try_emplace(file->path, file->bytes);
  if (!added) return true;
  const std::string_view text = TextOfFile(file->bytes.view);
  MtlDefinition* definition = nullptr;
  Scanner scanner(text);
  for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
    ThrowIfStopped();
    const std::string keyword = LowerCase(scanner.ReadWord());
    const std::string_view rest = scanner.ReadRestOfLine();
    if (keyword == "newmtl") {
      definition = &definitions_[rest];
      *definition = {rest, entry->first, text.starts_with("# Blender")};
    } else if (definition != nullptr) {
      definition->statements[keyword] = rest;
    }
  }
  return true;
}

std::shared_ptr<const Material> MtlLibrary::Find(std::string_view name) {
  ThrowIfStopped();
  const auto entry = definitions_.find(name);
  if (entry != definitions_.end()) {
    return std::make_shared<const Material>(
        MakeMtlMaterial(entry->second, side_files_, baker_, warnings_));
  }
  // Blender's names for no material. A missing library has had its warning.
  if (!incomplete_ && !name.empty() && name != "(null)" && name != "None") {
    warnings_.Add({"missing_material",
                   fmt::format("No library defines the material {}, so the default one is used.",
                               Quote(name))});
  }
  return nullptr;
}

std::shared_ptr<const Material> MtlLibrary::SoleTextured() {
  if (definitions_.size() != 1) return nullptr;
  const MtlDefinition& sole = definitions_.begin()->second;
  return sole.statements.contains("map_kd") ? Find(sole.name) : nullptr;
}

}  // namespace rasterd
