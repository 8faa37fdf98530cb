#include "python/scene_argument.h"

#include "core/base/parsing.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/import.h"
#include "host/files/disk_source.h"
#include "proto/request.h"

namespace rasterd {
namespace {

namespace py = pybind11;

// By its extension, so that a model which is in the cache need not be read again to find out.
bool IsNamedAsModel(const std::string& path) {
  const std::string name = LowerCase(path);
  for (const ModelFormat& format : ModelFormats()) {
    for (const std::string_view extension : format.extensions) {
      if (name.ends_with(extension)) return true;
    }
  }
  return false;
}

}  // namespace

SceneArgument::SceneArgument(py::handle scene, SceneTree::Arrays arrays) {
  const bool is_path = !PyDict_Check(scene.ptr()) &&
                       (py::isinstance<py::str>(scene) || py::isinstance<py::bytes>(scene) ||
                        py::hasattr(scene, "__fspath__"));
  if (is_path) {
    path_ = BytesOfName(scene);
  } else {
    tree_.emplace(scene, arrays);
  }
}

Document& SceneArgument::Open() {
  if (tree_) return tree_->Contents();
  if (TrimSpaces(path_).starts_with('{') && path_.find('"') != std::string::npos) {
    throw Error(ErrorKind::kInvalid, "invalid_value",
                "The scene is a string, which stands for a path. Give JSON to json.loads first.");
  }
  const std::string path = SplitModelReference(path_).path;
  if (!IsNamedAsModel(path)) {
    const DiskSource disk(DiskSource::Reader::kOwner, "", {}, {}, DiskSource::Holding::kCopied);
    const SharedBytes bytes = disk.Open(path).bytes;
    if (IsSceneFile(path, bytes.view)) {
      folder_ = FolderOf(path);
      return file_.emplace(AsText(bytes.view));
    }
  }
  file_.emplace("{}").SetString("objects.0.model", path_);
  return *file_;
}

}  // namespace rasterd
