#pragma once
#include <string>
#include <vector>

#include "host/files/reach.h"

namespace rasterd {

// What a service must be sent to draw a model as it is drawn here.
struct ModelFiles {
  std::vector<std::string> found;    // the model's own file, and then its side files
  std::vector<std::string> missing;  // where a side file was sought in vain
};

// Reads the model to find out. `name` is as a scene gives it. Throws Error.
ModelFiles FindModelFiles(const std::string& name, const AssetRoots& roots);

}  // namespace rasterd
