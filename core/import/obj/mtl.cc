#include "core/import/obj/mtl.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/utf16.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

// Some exporters change the case, the quotes or the spaces of a name in only one of the two files.
// In 3ds Max's "Material #25", the sign starts no comment.
std::string LooseSpellingOf(std::string_view name) {
  std::string loose = LowerCase(Unquote(Trim(name.substr(0, name.find(" # ")))));
  std::ranges::replace_if(loose, IsSpace, '_');
  return loose;
}

}  // namespace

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
    constexpr std::string_view kKind = "material library";
    const std::string companion = side_files_.IsLfsPointerAt(name) ? "" : LoadCompanion();
    warnings_.Add(companion.empty() ? side_files_.Missing(kKind, name)
                                    : side_files_.Substituted(kKind, name, companion));
    incomplete_ |= companion.empty();
  }
}

bool MtlLibrary::LoadFile(std::string_view name) {
  const std::optional<SideFile> file = side_files_.FindContent(name);
  if (file) Read(*file, /*may_redefine=*/true);
  return file.has_value();
}

std::string MtlLibrary::LoadCompanion() {
  if (std::exchange(has_sought_companion_, true)) return "";
  const std::optional<SideFile> file = side_files_.FindCompanion(".mtl");
  return file && Read(*file, /*may_redefine=*/false) ? file->path : "";
}

bool MtlLibrary::Read(const SideFile& file, bool may_redefine) {
  const auto [entry, added] = files_.try_emplace(file.path);
  if (!added) return false;
  entry->second = Utf8Of(file.bytes);
  const std::string_view text = TextOfFile(entry->second.view);
  MtlDefinition* definition = nullptr;
  Scanner scanner(text);
  for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
    ThrowIfStopped();
    const std::string keyword = LowerCase(scanner.ReadWord());
    const std::string_view rest = scanner.ReadRestOfLine();
    const bool is_word = !keyword.empty() && keyword[0] >= 'a' && keyword[0] <= 'z';
    if (is_word && rest.empty() && scanner.AtEnd() && !IsLineEnd(text.back())) {
      warnings_.Add(
          {"truncated",
           fmt::format(
               "{} ends within a line, so it may be truncated. Export or download it again.",
               Quote(BaseNameOf(file.path)))});
    }
    if (keyword == "newmtl") {
      definition = may_redefine || !definitions_.contains(rest) ? &definitions_[rest] : nullptr;
      if (definition != nullptr) *definition = {rest, entry->first, text.starts_with("# Blender")};
      names_by_loose_spelling_.try_emplace(LooseSpellingOf(rest), rest);
    } else if (definition != nullptr) {
      definition->statements[keyword] = rest;
    }
  }
  return true;
}

const MtlDefinition* MtlLibrary::DefinitionOf(std::string_view name) const {
  if (const auto exact = definitions_.find(name); exact != definitions_.end())
    return &exact->second;
  const auto loose = names_by_loose_spelling_.find(LooseSpellingOf(name));
  return loose == names_by_loose_spelling_.end() ? nullptr : &definitions_.at(loose->second);
}

std::shared_ptr<const Material> MtlLibrary::Find(std::string_view name) {
  ThrowIfStopped();
  const bool is_none = name.empty() || name == "(null)" || name == "None";  // as Blender has it
  const MtlDefinition* definition = DefinitionOf(name);
  if (definition == nullptr && !is_none) {
    const std::string companion = LoadCompanion();
    definition = DefinitionOf(name);
    if (!companion.empty()) {
      warnings_.Add({"substituted_file",
                     fmt::format("No library that {} names defines the material {}, so {} is read.",
                                 BaseNameOf(file_.path), Quote(name), companion)});
    }
  }
  if (definition != nullptr) {
    return std::make_shared<const Material>(
        MakeMtlMaterial(*definition, side_files_, baker_, warnings_));
  }
  // A missing library has had its warning.
  if (!incomplete_ && !is_none) {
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
