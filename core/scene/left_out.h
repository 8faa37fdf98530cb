#pragma once
#include <compare>
#include <cstdint>

namespace rasterd {

// Something of one object that is drawn, but is no part of the subject that an orbit frames.
struct LeftOut {
  enum class Kind { kBackdrop, kTransparent, kInvalidPoints, kOutliers };

  uint32_t object_id;
  Kind kind;

  auto operator<=>(const LeftOut&) const = default;  // NOLINT(modernize-use-nullptr): clang 14
};

}  // namespace rasterd
