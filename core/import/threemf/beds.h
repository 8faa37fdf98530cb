#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/math/bounds.h"

namespace rasterd {

// PrusaSlicer has had several beds since 2.9. A project does not list them: an object belongs to
// the one that it stands on.
class BedGrid {
 public:
  // `application` is the model's metadata of that name, and `shape` the setting bed_shape. Nothing
  // if they are not those of such a project.
  static std::optional<BedGrid> Of(std::string_view application, std::string_view shape);

  // From 1; 0 if the box reaches over no bed.
  [[nodiscard]] uint32_t BedUnder(const Bounds& box) const;

 private:
  Bounds first_;
};

}  // namespace rasterd
