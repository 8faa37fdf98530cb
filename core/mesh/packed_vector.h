#pragma once
#include <cstring>

#include "core/math/vector.h"

// A 3D vector in one register, for loops that gather and scatter one vertex at a time. Every lane
// is plain IEEE arithmetic, so the results are the same on every CPU.
namespace rasterd {

// The fourth lane means nothing.
using Packed = float __attribute__((vector_size(16)));

// Reads four bytes past `v`, so that must lie in a Buffer, and no thread may be writing them.
inline Packed Pack(const Vec3f& v) {
  Packed lanes;
  std::memcpy(&lanes, &v, sizeof(lanes));
  return lanes;
}

inline Vec3f Unpack(Packed v) { return {v[0], v[1], v[2]}; }

inline float Dot(Packed a, Packed b) {
  const Packed product = a * b;
  return product[0] + product[1] + product[2];
}

inline Packed Cross(Packed a, Packed b) {
  const auto turn = [](Packed v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
  return turn(a * turn(b) - turn(a) * b);
}

// The sum of the three components of each, in the four lanes.
inline Packed SumsOf(Packed a, Packed b, Packed c, Packed d) {
  const Packed ab_xy = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Packed cd_xy = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Packed ab_z = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Packed cd_z = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return __builtin_shufflevector(ab_xy, cd_xy, 0, 1, 4, 5) +
         __builtin_shufflevector(ab_xy, cd_xy, 2, 3, 6, 7) +
         __builtin_shufflevector(ab_z, cd_z, 0, 1, 4, 5);
}

}  // namespace rasterd
