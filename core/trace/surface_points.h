#pragma once
#include <span>

#include "core/shade/shader.h"
#include "core/trace/intersect.h"

namespace rasterd {

// The triangles of a run of points, in the ray space.
struct RunTriangles {
  Lanes<TriangleName> names;
  std::array<Lanes3, 3> corners;
  std::array<Lanes3, 3> normals;  // at the corners, on the eye's side
  Lanes3 facets;                  // unit normals on the eye's side; on a line, towards the eye
  Lanes<float> facings;           // positive if that side is the front
  Lanes<float> clearances;        // how far off it a ray must start
};

// Points on them.
struct RunPoints {
  Lanes<float> second, third;  // the weights of those corners
  Lanes3 places;
  Lanes3 bulges;  // from there to the curved surface that the normals stand for
};

// `out.names` must be set. `frame` has the ray space for its shading space.
void FindTriangles(const ShadeFrame& frame, const Lanes3& to_eye, int count, MeshSpace& space,
                   RunTriangles& out);

// Moves the points into their triangles first, if their weights lie outside.
void PlacePoints(const RunTriangles& triangles, int count, RunPoints& points);

// Sets up planes from which a material is read at the points, with slot i + 1 for point i. A
// texture is blurred over `widths`.
void SetUpPoints(const ShadeFrame& frame, const Surface& surface, const RunTriangles& triangles,
                 const RunPoints& points, const Lanes<float>& widths, int count, MeshSpace& space,
                 Planes& planes, Run& run);

}  // namespace rasterd
