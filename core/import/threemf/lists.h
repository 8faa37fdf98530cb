#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/math/vector.h"

// Nearly all of a model part is lists of vertices and triangles. Those are parsed here, in
// parallel and with no tree, and the XML library gets the rest.
namespace rasterd {

// What a triangle says of its look; kNoId where it is silent.
struct TriangleProperties {
  uint32_t group;
  std::array<uint32_t, 3> entries;
};

struct MeshList {
  Buffer<Vec3> vertices;
  Buffer<uint32_t> indices;  // not checked
  // These are empty, or have an entry for each triangle.
  Buffer<TriangleProperties> properties;
  Buffer<uint8_t> painted_filaments;  // from 1; 0 if unpainted
};

struct SplitPart {
  // The part's XML, with each <vertices> and <triangles> element holding only its number in
  // `lists`.
  std::string outline;
  std::vector<MeshList> lists;
};

// `text` is in UTF-8.
SplitPart ExtractLists(std::string_view text);

}  // namespace rasterd
