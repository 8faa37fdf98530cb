#pragma once
#include <cstdint>

#include "core/base/buffer.h"

namespace rasterd {

// What the rest of its model makes of each triangle of a mesh, where that mesh is placed.
struct FaceMarks {
  // Its other side is written as a face of its own, so only its front is drawn.
  static constexpr uint8_t kTwin = 1;
  // It belongs to a ground plane or backdrop, which an orbit does not frame.
  static constexpr uint8_t kBackdrop = 2;
  // Its mesh is blended or masked, and lies in the plane of another.
  static constexpr uint8_t kDecal = 4;

  Buffer<uint8_t> of_triangle;
  uint8_t of_any = 0;
  uint8_t of_all = 0;
};

// Null stands for no marks.
inline bool Has(const FaceMarks* marks, size_t triangle, uint8_t mark) {
  return marks != nullptr && (marks->of_triangle[triangle] & mark) != 0;
}
inline bool AnyHas(const FaceMarks* marks, uint8_t mark) {
  return marks != nullptr && (marks->of_any & mark) != 0;
}
inline bool AllHave(const FaceMarks* marks, uint8_t mark) {
  return marks != nullptr && (marks->of_all & mark) != 0;
}

}  // namespace rasterd
