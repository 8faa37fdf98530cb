#pragma once
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/math/matrix.h"

namespace rasterd {

enum class StepKind : uint8_t {
  kTranslation,  // x, y, z
  kScale,        // x, y, z
  kQuaternion,   // x, y, z, w; one of length zero turns nothing
  kTurn,         // an axis and an angle in degrees; likewise
  kMatrix,       // 16 numbers, by rows; the last row is ignored
};

// A transform as a product of steps, whose numbers an animation can replace.
class NodePlacement {
 public:
  // The new step acts on a point before all the others. Returns the place of its first number.
  size_t Add(StepKind kind, std::span<const double> numbers);
  size_t Add(StepKind kind, std::initializer_list<double> numbers) {
    return Add(kind, std::span(numbers.begin(), numbers.size()));
  }
  size_t Add(StepKind kind, Vec3 numbers) { return Add(kind, {numbers.x, numbers.y, numbers.z}); }

  [[nodiscard]] std::span<double> Numbers() { return numbers_; }
  [[nodiscard]] Mat4 Matrix() const { return Product(/*scaled=*/true); }
  // Without the scale steps, but at the same origin.
  [[nodiscard]] Mat4 UnscaledMatrix() const;
  // The product of the scale steps.
  [[nodiscard]] Vec3 Scale() const;

 private:
  struct Step {
    StepKind kind;
    uint32_t first;  // in `numbers_`
  };

  [[nodiscard]] Mat4 Product(bool scaled) const;

  std::vector<Step> steps_;
  std::vector<double> numbers_;
};

}  // namespace rasterd
