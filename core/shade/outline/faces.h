#pragma once
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/raster/draw_list.h"

namespace rasterd {

// A primitive, with the eye at the origin. It is measured on its own vertices, as snapping tilts a
// small or grazing triangle by any angle.
struct Face {
  enum class Kind : uint8_t {
    kTriangle,
    kSliver,  // too thin for its rounded vertices to give a normal
    kStroke,  // a line or a point, which has no other value here
  };

  uint32_t id = 0;  // as Primitive's
  Kind kind = Kind::kStroke;
  bool is_reversed = false;  // `normal` is opposed to its winding
  const Item* item = nullptr;
  const uint32_t* indices = nullptr;
  std::array<Vec3, 3> corners{};
  Vec3 normal{};  // of unit length, on the viewer's side
};

// Whether shading rounds off a bend between two triangles, one of which is small enough to be a
// piece of a curve: some normals of their vertices have more than this cosine between them.
bool IsRoundedOff(const Face& a, const Face& b, double cosine);

// One thread's faces of one view. It keeps those that were asked for last.
class Faces {
 public:
  // `parallel_rays` is an orthographic view's direction, or zero.
  Faces(const DrawList& list, Vec3 eye, Vec3 parallel_rays)
      : list_(list), eye_(eye), parallel_rays_(parallel_rays) {}

  // Valid until the next call. `id` is not 0.
  const Face& Of(uint32_t id) {
    Face& face = kept_[PlaceOf(id)];
    if (face.id != id) Measure(id, face);
    return face;
  }
  std::pair<const Face&, const Face&> Of(uint32_t first, uint32_t second) {
    const Face* face = &Of(first);
    if (PlaceOf(first) == PlaceOf(second)) {
      evicted_ = *face;
      face = &evicted_;
    }
    return {*face, Of(second)};
  }

 private:
  static constexpr int kKeptBits = 11;

  // Fibonacci hashing, as the rows of a regular mesh are often a power of two apart.
  static uint32_t PlaceOf(uint32_t id) { return id * 0x9E3779B1U >> (32 - kKeptBits); }
  void Measure(uint32_t id, Face& face);

  const DrawList& list_;
  Vec3 eye_, parallel_rays_;
  size_t item_ = 0;  // of the last face
  Face evicted_;
  std::vector<Face> kept_ = std::vector<Face>(1 << kKeptBits);
};

}  // namespace rasterd
