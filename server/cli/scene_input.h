#pragma once
#include <optional>
#include <string>
#include <vector>

#include "host/files/disk_source.h"
#include "host/files/recipe.h"
#include "proto/request.h"
#include "server/cli/command.h"

namespace rasterd {

inline constexpr Flag kAssetRootFlag = {"asset-root", "FOLDER",
                                        "Also seek a model's side files in this tree; repeatable"};

// `own`, and then the flags of every command that draws a scene.
std::vector<Flag> WithSceneFlags(std::vector<Flag> own);

// What those flags say.
std::vector<Setting> SettingsOf(const Arguments& arguments);

// Those and --scene, for a command that draws a whole tree.
Recipe RecipeOf(const Arguments& arguments);

// The scene or model that a command's first operand names; "-" is standard input.
class SceneInput {
 public:
  // Reads the file. Throws Error.
  explicit SceneInput(const Arguments& arguments);

  // The scene under the command's settings, and then under `more`.
  [[nodiscard]] Request Parse(const std::vector<Setting>& more = {}) const;
  [[nodiscard]] const Source& Files() const { return *source_; }
  // The file's own name, without its folder.
  [[nodiscard]] std::string Name() const;
  // Whether this is the operand, or a file that was read through Files() so far.
  [[nodiscard]] bool WasRead(const std::string& path) const;

 private:
  std::string operand_;
  std::vector<Setting> settings_;
  std::optional<std::string> scene_text_;  // none for a bare model
  std::vector<struct stat> files_read_;
  std::optional<DiskSource> source_;
};

}  // namespace rasterd
