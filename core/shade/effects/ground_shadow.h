#pragma once
#include <optional>

#include "core/image/image.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

// A soft shadow on the level of the scene's lowest point: dark and tight where the model is near
// the ground, faint and wide where it is high. It does not depend on the camera.
namespace rasterd {

// A square of the ground around the model.
struct Ground {
  // Nothing if the scene has no extent on the ground.
  static std::optional<Ground> Under(const Scene& scene);

  // Looks straight up from below the ground. Its depths are the heights plus `side`.
  [[nodiscard]] View FromBelow() const;

  Vec3 centre;
  Vec3 right, up, front;  // the scene's upright axes
  double side;
  double model_size;
};

struct GroundShadow {
  // `depths` are those of place.FromBelow().
  GroundShadow(const Ground& place, const Image<float>& depths);

  Ground ground;
  // From 0 to 1, and 0 at the edges. Columns run along `right`, and rows against `front`.
  Image<float> darkness;
};

}  // namespace rasterd
