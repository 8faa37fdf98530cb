#include "core/import/threemf/package.h"

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {

std::string PackageFolder(const Archive& archive) {
  const std::vector<std::string> paths = archive.List();
  if (paths.empty()) return "";
  const std::string folder = paths[0].substr(0, paths[0].find('/') + 1);
  const bool wraps = paths.back().starts_with(folder) &&
                     std::ranges::binary_search(paths, folder + "[Content_Types].xml");
  return wraps ? folder : "";
}

std::optional<std::string> NamedRoot(const Archive& archive) {
  // This is asked of every zip, so it must be quick.
  constexpr uint64_t kMostBytes = 1 << 20;
  const std::string wanted = LowerCase(PackageFolder(archive)) + "_rels/.rels";
  pugi::xml_document document;
  for (const std::string& path : archive.List()) {
    if (!IsKeyword(path, wanted) || archive.SizeOf(path) > kMostBytes) continue;
    DefectOf([&] { ParseXml(AsText(archive.Open(path).value_or(SharedBytes()).view), document); });
    break;
  }
  for (const pugi::xml_node link : Children(document.document_element(), "Relationship")) {
    if (Attribute(link, "Type").ends_with("/3dmodel")) {
      return std::string(Attribute(link, "Target"));
    }
  }
  return std::nullopt;
}

std::optional<std::string> UsualRoot(const Archive& archive) {
  const size_t skipped = PackageFolder(archive).size();
  std::optional<std::string> root;
  for (const std::string& path : archive.List()) {
    const std::string name = LowerCase(path).substr(skipped);
    if (name == "3d/3dmodel.model") return path;
    const bool fits =
        name.ends_with(".model") && (name.starts_with("3d/") || FolderOf(name).empty());
    if (fits && (!root || FolderOf(path).size() < FolderOf(*root).size())) root = path;
  }
  return root;
}

}  // namespace rasterd
