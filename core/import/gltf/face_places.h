#pragma once
#include <string_view>

namespace rasterd::gltf {

// An extension of a primitive, which rasterd-assimp writes. Its "accessor" gives, for each
// triangle, line or point, the place of its face in the file that was converted, from 0.
inline constexpr std::string_view kFacePlacesExtension = "RASTERD_face_places";

}  // namespace rasterd::gltf
