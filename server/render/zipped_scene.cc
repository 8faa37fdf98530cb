#include "server/render/zipped_scene.h"

#include <fmt/core.h>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/zip/archive.h"
#include "proto/scene_file.h"

namespace rasterd {
namespace {

// Of all the JSON files together: a data set may hold gigabytes of them.
constexpr uint64_t kMostBytesRead = uint64_t{1} << 20;

bool HoldsScene(const Archive& archive, const std::string& path) {
  try {
    return IsMeantAsScene(AsText(archive.Open(path).value_or(SharedBytes()).view));
  } catch (const Error&) {
    return false;  // the model does not need this file
  }
}

std::optional<std::string> FindScene(const Archive& archive) {
  uint64_t bytes_left = kMostBytesRead;
  for (const std::string& path : archive.List()) {
    const std::string name = LowerCase(BaseNameOf(path));
    if (name == "scene.json") return path;
    if (!name.ends_with(".json") && !name.ends_with(".jsonc")) continue;
    if (archive.SizeOf(path) > bytes_left) continue;
    bytes_left -= archive.SizeOf(path);
    if (HoldsScene(archive, path)) return path;
  }
  return std::nullopt;
}

}  // namespace

void WarnOfZippedScene(const SharedBytes& model, Warnings& warnings) {
  if (!IsZip(model.view)) return;
  const std::optional<std::string> scene = FindScene(Archive(model));
  if (!scene) return;
  warnings.Add({"scene_ignored",
                fmt::format("The zip's scene {} is not used: only its model is drawn. Send the "
                            "files in a form, as curl -F scene=@scene.json -F file=@part.stl does.",
                            Quote(*scene))});
}

}  // namespace rasterd
