#pragma once
#include <optional>
#include <span>
#include <vector>

#include "core/scene/scene.h"

namespace rasterd {

// The items that cast shadows: triangles that are not glass.
class Casters {
 public:
  explicit Casters(const Scene& scene);

  [[nodiscard]] const std::vector<Item>& Items() const { return items_; }

  // Those that a map must cover, to be measured only. A floor with the light and all else above it
  // shades nothing, and would spread the map thin. The result is valid until the next call.
  std::span<const Item> ToCover(const Light& light);

 private:
  struct Plane {
    Vec3 normal;
    Vec3 point;
  };
  // A large flat item, or one with a backdrop.
  struct Floored {
    size_t item;
    std::vector<Plane> planes;
    std::optional<Item> rest;
  };

  static std::optional<std::vector<Plane>> PlanesOf(const Item& item);
  [[nodiscard]] bool ShadeNothing(const std::vector<Plane>& planes, const Light& light) const;

  std::span<const Item> receivers_;
  std::vector<Item> items_;
  std::vector<Floored> floored_;
  double slack_ = 0;  // how far a model may sink into its floor
  std::vector<Item> covered_;
};

}  // namespace rasterd
