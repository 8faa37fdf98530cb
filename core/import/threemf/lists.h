#pragma once
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/import/surface.h"
#include "core/import/threemf/paint.h"
#include "core/math/vector.h"

// Nearly all of a model part is lists of vertices, triangles, beams and segments. Those are parsed
// here, in parallel and with no tree, and the XML library gets the rest.
namespace rasterd {

// What a triangle, beam, ball or segment says of its look; kNoId where it is silent.
struct TriangleProperties {
  uint32_t group;
  std::array<uint32_t, 3> entries;

  bool operator==(const TriangleProperties&) const = default;
};

inline constexpr TriangleProperties kNoProperties = {kNoId, {kNoId, kNoId, kNoId}};

enum class Cap : uint8_t { kUnstated, kSphere, kHemisphere, kButt };

std::optional<Cap> ParseCap(std::string_view text);

inline constexpr float kNoRadius = std::numeric_limits<float>::quiet_NaN();

// A ball has only the first end. None of this is checked.
struct Beam {
  std::array<uint32_t, 2> vertices;
  std::array<float, 2> radii;
  std::array<Cap, 2> caps;
};

struct MeshList {
  Buffer<Vec3> vertices;
  Buffer<uint32_t> indices;  // three for a triangle, or the end of a segment; not checked
  Buffer<Beam> beams;        // or balls
  // These are empty, or have an entry for each triangle, beam, ball or segment.
  Buffer<TriangleProperties> properties;
  Buffer<PaintCode> paint;
};

struct SplitPart {
  // The part's XML, with each element that is a list holding only its number in `lists`.
  std::string outline;
  std::vector<MeshList> lists;
};

// `text` is in UTF-8, and must outlive the lists.
SplitPart ExtractLists(std::string_view text);

}  // namespace rasterd
