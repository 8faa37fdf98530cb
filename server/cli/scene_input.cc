#include "server/cli/scene_input.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/base/paths.h"
#include "core/import/import.h"
#include "host/files/mapped_file.h"
#include "host/files/read_file.h"

namespace rasterd {

std::vector<Flag> WithSceneFlags(std::vector<Flag> own) {
  own.insert(own.end(), {{"size", "WxH", "The image's size in pixels; one number for a square"},
                         {"outputs", "LIST", "What to make, such as color.png,depth.npy"},
                         {"set", "KEY=VALUE", "Set any scene key: camera.azimuth=90; repeatable"},
                         {"strict", "", "Turn every warning into an error"},
                         kAssetRootFlag});
  return own;
}

std::vector<Setting> SettingsOf(const Arguments& arguments) {
  std::vector<Setting> settings;
  for (const std::string& text : arguments.All("set")) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw UsageError(
          fmt::format("--set takes KEY=VALUE, such as camera.azimuth=90, not \"{}\".", text));
    }
    settings.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  // These flags are short for the keys of the same names.
  for (const char* flag : {"size", "outputs"}) {
    if (arguments.Has(flag)) settings.push_back({flag, arguments.Text(flag)});
  }
  if (arguments.Has("strict")) settings.push_back({"strict", "true"});
  return settings;
}

Recipe RecipeOf(const Arguments& arguments) {
  namespace fs = std::filesystem;
  Recipe recipe = {.scene_folder = fs::current_path() / "", .settings = SettingsOf(arguments)};
  if (arguments.Has("scene")) {
    const std::string& path = arguments.Text("scene");
    recipe.scene = AsText(StableCopy(ReadFile(path, Pipes::kRead).bytes).view);
    if (!IsInheritedStream(path)) {
      recipe.scene_folder = fs::canonical(fs::absolute(path).parent_path()) / "";
    }
  }
  for (const std::string& root : arguments.All(kAssetRootFlag.name)) {
    recipe.asset_roots.push_back(fs::canonical(root));
  }
  return recipe;
}

SceneInput::SceneInput(const Arguments& arguments)
    : operand_(arguments.operands[0] == "-" ? "/dev/stdin" : arguments.operands[0]),
      settings_(SettingsOf(arguments)) {
  const std::string path = SplitModelReference(operand_).path;
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) {
    throw UsageError(fmt::format(
        "{} is a folder. Name one file, or use `rasterd thumbs` for every model in it.", path));
  }
  DiskFile file = ReadFile(path, Pipes::kRead);
  files_read_.push_back(file.status);

  const ByteView bytes = file.bytes.view;
  if (IsSceneFile(path, bytes)) {
    scene_text_ = AsText(bytes);
    ThrowIfChanged(file.bytes);
  }
  const bool has_folder = scene_text_ && !IsInheritedStream(path);
  source_.emplace(DiskSource::Reader::kOwner, has_folder ? std::string(FolderOf(path)) : "",
                  OpenAssetRoots(arguments.All(kAssetRootFlag.name)),
                  [this](const Lookup& /*lookup*/, const std::optional<Answer>& answer) {
                    if (answer) files_read_.push_back(answer->status);
                  });
  if (!scene_text_) source_->Bind(path, path, std::move(file.bytes));
}

Request SceneInput::Parse(const std::vector<Setting>& more) const {
  std::vector<Setting> settings = settings_;
  settings.insert(settings.end(), more.begin(), more.end());
  return scene_text_ ? Request::FromScene(*scene_text_, settings)
                     : Request::FromModel(operand_, settings);
}

std::string SceneInput::Name() const {
  return IsInheritedStream(operand_) ? "render" : std::string(BaseNameOf(operand_));
}

bool SceneInput::WasRead(const std::string& path) const {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 &&
         std::ranges::any_of(files_read_,
                             [&](const auto& read) { return IsSameFile(read, status); });
}

}  // namespace rasterd
