#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "core/math/vector.h"

// The convex solids that a lattice is made of, as triangles.
namespace rasterd {

inline constexpr int kMostStrutSides = 48;

struct StrutMesh {
  struct Vertex {
    Vec3 position;
    Vec3 normal;
    uint8_t end;  // of the beam, whose look it takes
  };

  std::vector<Vertex> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;  // counter-clockwise from outside
};

struct StrutEnd {
  enum class Lid {
    kNone,
    kHidden,  // closed within a ball, where its shading does not matter
    kFlat,
  };

  Vec3 centre;
  double radius;
  Lid lid;
};

// Each of these replaces what `mesh` holds. `sides` is from 3 to kMostStrutSides.

// A cone's frustum. The centres must differ.
void MakeTube(const std::array<StrutEnd, 2>& ends, int sides, StrutMesh& mesh);
// A closed half of a ball on one end of that tube.
void MakeDome(const std::array<StrutEnd, 2>& ends, uint8_t end, int sides, StrutMesh& mesh);
void MakeBall(Vec3 centre, double radius, uint8_t end, int sides, StrutMesh& mesh);

int TrianglesOfBall(int sides);

}  // namespace rasterd
