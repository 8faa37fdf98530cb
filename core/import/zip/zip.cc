#include "core/import/zip/zip.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/import/side_files.h"
#include "core/import/text.h"
#include "core/import/zip/archive.h"

namespace rasterd {
namespace {

std::vector<std::string> ModelsIn(const Archive& archive) {
  std::vector<std::string> paths = archive.List();
  std::erase_if(paths, [](const std::string& path) {
    const ModelFormat* format = FormatOfName(path);
    return format == nullptr || format->read == ReadZip;
  });
  return paths;
}

std::string Enumerate(const std::vector<std::string>& paths) {
  constexpr size_t kMostShown = 10;
  std::string list;
  for (size_t i = 0; i < std::min(paths.size(), kMostShown); ++i) {
    list += (i == 0 ? "" : ", ") + Quote(paths[i]);
  }
  if (paths.size() > kMostShown) list += fmt::format(" and {} more", paths.size() - kMostShown);
  return list;
}

}  // namespace

Model ReadZip(const ModelFile& file) {
  const Archive archive(file.bytes);
  const std::vector<std::string> models = ModelsIn(archive);
  if (models.empty()) {
    throw Error(ErrorKind::kInvalid, "empty_model",
                "The archive holds no file with the extension of a model format.");
  }
  const std::string& largest = *std::ranges::max_element(
      models, {}, [&](const std::string& path) { return archive.SizeOf(path); });
  Warnings unused;
  const ModelFile root = {.files = archive};
  const std::optional<SideFile> member =
      file.member.empty() ? SideFile{largest, archive.Open(largest).value_or(SharedBytes())}
                          : SideFiles(root, unused).Find(file.member);
  if (!member) {
    throw Error(ErrorKind::kInvalid, "missing_file",
                fmt::format("{} names no one file of the archive. Its models are {}.",
                            Quote(file.member), Enumerate(models)));
  }
  const ModelFormat* format = FormatOfContent(member->bytes.view);
  if ((format != nullptr ? format : FormatOfName(member->path)) == FormatOfName(".zip")) {
    throw BadModel(
        fmt::format("{} is a zip within a zip. Unpack the outer one.", Quote(member->path)));
  }
  Model model = ImportModel({member->path, member->bytes, archive, file.stop});
  if (file.member.empty() && models.size() > 1) {
    model.warnings.Add({"several_models",
                        fmt::format("Of the archive's models, {}, the largest is drawn: {}. Pick "
                                    "another with \"{}#NAME\".",
                                    Enumerate(models), Quote(largest), file.path)});
  }
  return model;
}

}  // namespace rasterd
