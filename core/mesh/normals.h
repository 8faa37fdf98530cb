#pragma once
#include "core/mesh/mesh.h"

// These leave lines and points alone, keep the order of the triangles, and give the same bytes at
// any thread count. They may renumber the vertices, and copy one with all its attributes where it
// needs two normals.
namespace rasterd {

enum class Creases {
  kKept,      // sharp edges stay sharp, and large flat faces stay flat beside a fillet
  kSmoothed,  // no edge does
};

// Replaces the normals. Vertices at one position are shaded as one, so seams do not show. Winding a
// triangle the other way only negates its normals. Leaves the vertices in order of first use.
void GenerateNormals(Mesh& mesh, Creases creases = Creases::kKept);

// The same and faster, for a mesh in which no two positions are equal.
void GenerateWeldedNormals(Mesh& mesh, Creases creases = Creases::kKept);

// For normals as a file gives them, one for each position: makes them unit length, negates those
// opposed to their triangle's winding, and generates those that are zero or not finite.
void MendNormals(Mesh& mesh);

// Generates normals if there are none, and mends them otherwise.
inline void EnsureNormals(Mesh& mesh) {
  mesh.normals.empty() ? GenerateNormals(mesh) : MendNormals(mesh);
}

}  // namespace rasterd
