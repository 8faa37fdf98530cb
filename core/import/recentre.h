#pragma once
#include "core/base/buffer.h"
#include "core/math/vector.h"

// A float far from zero has too few digits left for a small mesh. So such a mesh is moved to the
// origin, and its node moves it back in double precision. Other meshes stay as they are.
namespace rasterd {

struct Recentred {
  Buffer<Vec3f> positions;
  Vec3 origin;  // add this to a position to get the file's
};

Recentred Recentre(const Buffer<Vec3>& positions);
// Distinct positions stay distinct.
Recentred Recentre(Buffer<Vec3f> positions);

}  // namespace rasterd
