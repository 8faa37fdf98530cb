#include "core/shade/shade_frame.h"

namespace rasterd {

Drawables::Drawables(std::span<const Item> items, const Pipeline& pipeline)
    : list(items, pipeline.cull), surfaces(items, pipeline.shading) {}

ShadeFrame MakeShadeFrame(const Scene& scene, const Drawables& drawables, const Viewport& viewport,
                          const Mat4& from_world) {
  const Mat4 from_camera = from_world * Inverse(viewport.world_to_camera).value_or(Mat4());
  const Vec3f forward = Narrow(Normalize(TransformDirection(from_camera, {0, 0, -1})));
  return {scene,      drawables.list, drawables.surfaces, viewport,
          from_world, forward,        scene.surface_alpha};
}

}  // namespace rasterd
