#pragma once
#include <string>

#include "host/files/disk_source.h"

namespace rasterd {

// A DiskSource whose paths are all relative to the scene. Warnings name paths and goldens keep
// warnings, so they must not show where a tree was checked out, or where the command was run.
class RelativeSource : public Source {
 public:
  // The paths are absolute, and the folder's is real. If `model` is given, kModelName stands for
  // it, and it and its side files are named from its own folder.
  RelativeSource(const std::string& scene_folder, AssetRoots roots, std::string model = "");

  [[nodiscard]] SourceFile Open(const std::string& name) const override;

 private:
  std::string scene_folder_;
  std::string model_;
  DiskSource disk_;
};

}  // namespace rasterd
