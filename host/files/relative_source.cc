#include "host/files/relative_source.h"

#include <algorithm>
#include <filesystem>

#include "core/base/paths.h"
#include "host/files/recipe.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

class RelativeFiles : public FileSource {
 public:
  RelativeFiles(std::shared_ptr<const FileSource> files, fs::path base)
      : files_(std::move(files)), base_(std::move(base)) {}

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override {
    return files_->Open(base_ / path);
  }
  [[nodiscard]] std::vector<std::string> List() const override { return ListNamed(""); }
  [[nodiscard]] bool IsIndexed() const override { return true; }
  [[nodiscard]] std::vector<std::string> ListNamed(const std::string& name) const override {
    std::vector<std::string> paths = files_->ListNamed(name);
    for (std::string& path : paths) {
      path = fs::path(path).lexically_normal().lexically_relative(base_);
    }
    std::ranges::sort(paths);
    return paths;
  }
  [[nodiscard]] bool IsModelsOwn(const std::string& path) const override {
    return files_->IsModelsOwn(base_ / path);
  }
  [[nodiscard]] std::string MissingHint() const override { return files_->MissingHint(); }

 private:
  std::shared_ptr<const FileSource> files_;
  fs::path base_;
};

}  // namespace

RelativeSource::RelativeSource(const std::string& scene_folder, AssetRoots roots, std::string model)
    : scene_folder_(scene_folder), model_(std::move(model)), disk_(scene_folder, std::move(roots)) {
  if (!model_.empty()) disk_.Bind(kModelName, model_);
}

SourceFile RelativeSource::Open(const std::string& name) const {
  SourceFile file = disk_.Open(name);
  const bool is_model = name == kModelName;
  file.path = is_model ? BaseNameOf(model_) : name;
  const fs::path base = is_model ? FolderOf(model_) : scene_folder_;
  file.files = std::make_shared<RelativeFiles>(std::move(file.files), base.parent_path());
  return file;
}

}  // namespace rasterd
