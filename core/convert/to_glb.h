#pragma once
#include <cstdint>
#include <span>
#include <string>

struct aiScene;

namespace rasterd {

// The scene in its file's own axes and units, with skinned meshes as they were bound. The GLB's
// `extras` hold `up`, `unit` and `warnings`; texture paths are as the file gives them.
// `face_places` is empty, or says where each face of the scene's meshes stands in the file.
std::string ToGlb(const aiScene& scene, std::span<const uint32_t> face_places);

}  // namespace rasterd
