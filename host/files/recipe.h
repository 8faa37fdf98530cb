#pragma once
#include <string>
#include <vector>

#include "proto/request.h"

namespace rasterd {

// What a template calls its model, so that none of its own files can have the same name.
inline constexpr const char* kModelName = "<model>";

// How each model of a tree is to be drawn. Its paths are absolute.
struct Recipe {
  std::string scene;  // the template's text, if any
  std::string scene_folder;
  std::vector<Setting> settings;
  std::vector<std::string> asset_roots;
};

}  // namespace rasterd
