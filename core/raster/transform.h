#pragma once
#include <span>

#include "core/math/matrix.h"
#include "core/raster/primitive.h"
#include "core/raster/viewport.h"

// Stage 1: from a mesh's positions to snapped positions in the image.
namespace rasterd {

// TransformVertices writes whole groups of this many.
inline constexpr size_t kVertexGroup = 16;

// `positions` must lie in a Buffer, and `out` must have room for whole groups.
void TransformVertices(const Viewport& viewport, const Mat4& to_clip,
                       std::span<const Vec3f> positions, ScreenVertex* out);

// The clip-space position exactly as TransformVertices rounds it.
Vec4f ToClipSpace(const Mat4& to_clip, Vec3f position);

// The perspective division, the viewport and snapping, for a position inside the guard band.
ScreenVertex Project(const Viewport& viewport, Vec4f clip);

}  // namespace rasterd
