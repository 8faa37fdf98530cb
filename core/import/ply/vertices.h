#pragma once
#include <array>
#include <span>

#include "core/import/ply/body.h"
#include "core/mesh/mesh.h"

namespace rasterd {

// The colour properties of a vertex or face, under any of their usual names. Alpha is left out:
// scanners keep masks and confidence in it, and mesh editors do not draw it.
class PlyColor {
 public:
  explicit PlyColor(const PlyElement& element);

  [[nodiscard]] bool IsPresent() const { return present_; }
  [[nodiscard]] const std::array<size_t, 3>& Properties() const { return properties_; }
  // For QuantizeColors.
  [[nodiscard]] Vec3f At(std::span<const PlyColumn> columns, size_t record) const;

 private:
  std::array<size_t, 3> properties_;
  std::array<double, 3> scales_ = {1, 1, 1};
  bool present_ = false;
  bool harmonic_ = false;  // as in Gaussian splats
};

struct PlyVertices {
  Mesh mesh;  // with no indices
  Vec3 origin = {0, 0, 0};
  Buffer<uint8_t> faint;  // for Gaussian splats, nonzero for each that is nearly transparent
};

PlyVertices ReadPlyVertices(PlyBody& body, const PlyElement& element);

}  // namespace rasterd
