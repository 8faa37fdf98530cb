#pragma once
#include <map>
#include <string>
#include <vector>

#include "host/files/lookup.h"
#include "host/files/reach.h"

namespace rasterd {

// Those that were made for side files which are not where their model says.
struct Searches {
  [[nodiscard]] bool FindTheSame(const AssetRoots& roots) const;

  std::map<Lookup, std::vector<std::string>> matches;
};

// What a service must be sent to draw a model as it is drawn here.
struct ModelFiles {
  std::vector<std::string> found;    // the model's own file, and then its side files
  std::vector<std::string> missing;  // where a side file was sought in vain
  Searches searches;
};

// Reads the model to find out. `name` is as a scene gives it. Throws Error.
ModelFiles FindModelFiles(const std::string& name, const AssetRoots& roots);

}  // namespace rasterd
