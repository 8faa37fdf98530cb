#pragma once
#include <string>
#include <string_view>

// What a folder is for, which decides whether a model from anywhere may read it.
namespace rasterd {

// Whether a folder of this name is one in which artists and exporters keep a model's images.
bool IsTextureFolder(std::string_view name);

// Whether this real path is the user's home folder, or is laid out as one: in a container, or on a
// backup, it has another name.
bool IsHomeFolder(const std::string& folder);

// Whether the way from `top` down to `file` enters a home folder's hidden entries, or any of its
// folders but those for textures. Both are real paths, and the file lies below `top`.
bool IsPersonal(std::string_view file, std::string_view top);

}  // namespace rasterd
