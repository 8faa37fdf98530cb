#pragma once
#include <array>
#include <span>

#include "core/math/matrix.h"
#include "core/raster/primitive.h"
#include "core/raster/viewport.h"

// Stage 2: clipping in homogeneous space, against the near plane and the guard band.
namespace rasterd {

// A vertex of a mesh, before and after the transform.
struct SourceVertex {
  Vec3f position;
  ScreenVertex screen;
};

// What is left of a triangle, which is convex, or of a line.
struct Polygon {
  static constexpr int kMostCorners = 16;

  int size = 0;
  std::array<ScreenVertex, kMostCorners> corners;
  std::array<Vec4f, kMostCorners> weights;  // of the source vertices
};

// The side of the near plane to keep. kBefore is for showing what the clip removed.
enum class NearSide { kBeyond, kBefore };

// Clips the line or triangle with these two or three vertices. Two triangles that share an edge
// get the same corners along it, so a mesh stays watertight.
Polygon Clip(const Viewport& viewport, const Mat4& to_clip, std::span<const SourceVertex> vertices,
             NearSide side = NearSide::kBeyond);

}  // namespace rasterd
