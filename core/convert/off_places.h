#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

struct aiMesh;

namespace rasterd {

// assimp leaves out the faces of an OFF file that have no corner or more than nine. This gives the
// place in the file, from 0, of each face that it kept; nothing if it kept all, or if the two
// cannot be matched.
std::vector<uint32_t> PlacesOfOffFaces(std::string_view text, const aiMesh& mesh);

}  // namespace rasterd
