#include "core/import/zip/zip.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/dae/package.h"
#include "core/import/side_files.h"
#include "core/import/unsupported.h"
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

// Sketchfab ships the model as source/NAME.zip, with its textures outside that.
void AddNestedZips(Archive& archive) {
  for (const std::string& path : archive.List()) {
    if (FormatOfName(path) == FormatOfName(".zip")) archive.AddNested(path);
  }
}

Error NoModelIn(const Archive& archive) {
  for (const std::string& path : archive.List()) {
    if (const std::optional<Error> error = Unsupported(path)) {
      return {error->kind, error->code,
              fmt::format("The archive holds {}, and {}", Quote(path), error->what())};
    }
    if (FormatOfName(path) != nullptr && LowerCase(path).find(".zip/") != std::string::npos) {
      return {ErrorKind::kInvalid, kUnsupportedCode,
              fmt::format("{} lies two zips deep. Unpack the outer one.", Quote(path))};
    }
  }
  return {ErrorKind::kInvalid, kNoModelCode,
          "The archive holds no file with the extension of a model format."};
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

// The folder that a nested zip makes of itself, if `path` is in one.
std::string ZipFolderOf(const std::string& path) {
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    ThrowIfStopped();
    if (FormatOfName(path.substr(0, end)) == FormatOfName(".zip")) return path.substr(0, end + 1);
  }
  return "";
}

Warning SeveralModels(const std::vector<std::string>& models, const std::string& largest,
                      const ModelFile& file) {
  return {"several_models",
          fmt::format("Of the archive's models, {}, the largest is drawn: {}. Pick another with "
                      "\"{}#NAME\".",
                      Enumerate(models), Quote(largest), file.path)};
}

}  // namespace

Model ReadZip(const ModelFile& file) {
  Archive archive(file.bytes);
  if (ModelsIn(archive).empty()) AddNestedZips(archive);
  const std::vector<std::string> models = ModelsIn(archive);
  if (models.empty()) throw NoModelIn(archive);
  const std::string& largest = *std::ranges::max_element(
      models, {}, [&](const std::string& path) { return archive.SizeOf(path); });
  const std::string folder = ZipFolderOf(largest);
  Warnings of_index;
  if (auto package =
          file.member.empty() ? ReadDaePackage(archive, folder, of_index) : std::nullopt) {
    package->warnings.Add(of_index);
    if (!std::ranges::all_of(models, [&](const auto& path) { return path.starts_with(folder); })) {
      package->warnings.Add(SeveralModels(models, folder.substr(0, folder.size() - 1), file));
    }
    return std::move(*package);
  }
  Warnings unused;
  const ModelFile root = {.files = archive};
  std::optional<SideFile> member;
  if (file.member.empty()) {
    // Not within the braces: if it threw there, GCC 12 would destroy the name twice.
    const SharedBytes bytes = archive.Open(largest).value_or(SharedBytes());
    member = {largest, bytes};
  } else {
    member = SideFiles(root, unused).Find(file.member);
  }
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
  Model model = ImportModel({member->path, member->bytes, archive});
  model.warnings.Add(of_index);
  if (file.member.empty() && models.size() > 1) {
    model.warnings.Add(SeveralModels(models, largest, file));
  }
  return model;
}

}  // namespace rasterd
