#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/matrix.h"

namespace rasterd::dae {

// A <Model> of a KML file.
struct KmlModel {
  std::string href;
  std::map<std::string, std::string> aliases;  // from a texture's path in the model to its file
  // In metres, with X east, Y north and Z up, from the place of the file's first model.
  Mat4 placement;
};

// Those that are not hidden, or all if each is. Throws an Error if the XML is broken.
std::vector<KmlModel> ReadKmlModels(std::string_view text);

}  // namespace rasterd::dae
