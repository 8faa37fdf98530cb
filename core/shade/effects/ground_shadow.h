#pragma once
#include "core/image/image.h"
#include "core/scene/ground.h"
#include "core/scene/view.h"

// The shadow that an overcast sky casts on the ground: dark and tight where the model touches it,
// faint and wide where it is high. It does not depend on the camera.
namespace rasterd {

enum class Looking { kUp, kDown };

// Of the ground's square, from outside the model. Both views have the same pixels.
View ViewOfGround(const Ground& ground, Looking looking);

struct GroundShadow {
  // The depths are those of the two views. `strength` is from 0 to 1.
  GroundShadow(const Ground& place, const Image<float>& looking_up,
               const Image<float>& looking_down, double strength);

  Ground ground;
  // From 0 to 1, and 0 at the edges. Columns run along `right`, and rows against `front`.
  Image<float> darkness;
};

}  // namespace rasterd
