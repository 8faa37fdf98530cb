#pragma once
#include <string>

struct aiScene;

namespace rasterd {

// The scene in its file's own axes and units, with skinned meshes as they were bound. The GLB's
// `extras` hold `up`, `unit` and `warnings`; texture paths are as the file gives them.
std::string ToGlb(const aiScene& scene);

}  // namespace rasterd
