#include "core/import/dae/transforms.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/import/dae/numbers.h"
#include "core/math/portable.h"

namespace rasterd::dae {
namespace {

Vec3 VectorAt(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }

// An eye, a target and an up. The node looks along its -Z.
Mat4 LookAt(const double* numbers) {
  const Vec3 eye = VectorAt(numbers);
  const Vec3 back = Normalize(eye - VectorAt(numbers + 3));
  const Vec3 right = Normalize(Cross(VectorAt(numbers + 6), back));
  if (right == Vec3{0, 0, 0}) return Translation(eye);
  return Translation(eye) * FromAxes(right, Cross(back, right), back);
}

// RenderMan's: points slide along the second vector, so far that the first turns by the angle.
Mat4 Skew(const double* numbers) {
  const Vec3 turned = VectorAt(numbers + 1);
  const Vec3 along = Normalize(VectorAt(numbers + 4));
  const Vec3 across = Normalize(turned - along * Dot(turned, along));
  const double degrees = Atan2Degrees(Dot(turned, along), Dot(turned, across));
  const double slope = TanDegrees(degrees + numbers[0]) - TanDegrees(degrees);
  if (!std::isfinite(slope)) return {};
  const auto slid = [&](Vec3 v) { return v + along * (slope * Dot(v, across)); };
  return FromAxes(slid({1, 0, 0}), slid({0, 1, 0}), slid({0, 0, 1}));
}

struct TransformKind {
  std::string_view name;
  size_t count;
  StepKind step;
  Mat4 (*matrix_of)(const double* numbers) = nullptr;  // if the poser has no such step
};

constexpr std::array<TransformKind, 6> kKinds = {{{"matrix", 16, StepKind::kMatrix},
                                                  {"translate", 3, StepKind::kTranslation},
                                                  {"rotate", 4, StepKind::kTurn},
                                                  {"scale", 3, StepKind::kScale},
                                                  {"lookat", 9, StepKind::kMatrix, LookAt},
                                                  {"skew", 7, StepKind::kMatrix, Skew}}};

}  // namespace

Transforms ReadTransforms(const Document& document, Element node, Warnings& warnings) {
  Transforms made;
  for (const Element child : node) {
    const auto* kind = std::ranges::find(kKinds, KindOf(child), &TransformKind::name);
    if (kind == kKinds.end()) continue;
    const Buffer<double> numbers = ReadNumbers(document, child);
    if (numbers.size() < kind->count ||
        !std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) {
      warnings.Add({"bad_transform", fmt::format("{} is left out: it needs {} finite numbers.",
                                                 Describe(child), kind->count)});
    } else if (kind->matrix_of != nullptr) {
      const Mat4 matrix = kind->matrix_of(numbers.data());
      std::array<double, 16> listed{};
      for (size_t i = 0; i < listed.size(); ++i) listed[i] = matrix[i / 4][i % 4];
      made.placement.Add(kind->step, listed);
    } else {
      const size_t first = made.placement.Add(kind->step, std::span(numbers).first(kind->count));
      made.steps.push_back({Attribute(child, "sid"), first, kind->count});
    }
  }
  return made;
}

}  // namespace rasterd::dae
