#pragma once
#include "core/image/image.h"
#include "core/scene/view.h"
#include "core/shade/crop.h"
#include "core/shade/rays.h"
#include "core/shade/run.h"

// Screen-space ambient occlusion, from the horizons in a small depth image. Lengths are counted in
// that image's pixels, so the scale of the model does not matter.
namespace rasterd {

// The grid on which occlusion is found for a frame.
struct OcclusionGrid {
  OcclusionGrid(int frame_width, int frame_height);

  // The view to draw the depths with. It reaches `margin` past the frame on each side.
  [[nodiscard]] View Around(const View& view) const;

  int width, height;
  Vec2f scale;  // from the frame's pixels to the grid's
  int radius;   // of the search
  int margin;
};

// Keeps its memory from frame to frame.
class OcclusionMap {
 public:
  // `depths` and `rays` are those of grid.Around(view).
  void Build(const OcclusionGrid& grid, const Image<float>& depths, const Rays& rays);

  // Lowers `occlusion` to the share of the surroundings that each fragment sees. A fragment that
  // is not in the depth image, such as one of glass, sees all.
  void Apply(const Crop& crop, const Tile& tile, const Run& run, const Lanes3& positions,
             Lanes<float>& occlusion) const;

  struct Result {
    Vec2f scale;
    int width, height;
    Vec3f forward;
    float pixel_width, pixel_growth;
    Image<Vec2f> texels;  // depth and hidden share, with a border of one
  };

 private:
  Image<float> unblurred_;
  Result result_;
};

}  // namespace rasterd
