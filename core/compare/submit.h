#pragma once
#include <array>
#include <map>

#include "core/compare/driver.h"
#include "core/compare/sample_image.h"
#include "core/raster/draw_list.h"
#include "core/raster/viewport.h"

namespace rasterd {

// The clip-space positions of the triangle with this id, as the driver is given them.
std::array<Vec4f, 3> ClipCorners(const DrawList& list, const Viewport& viewport, uint32_t id);

// Has a driver draw a scene's triangles. The session and the items must outlive it.
class Submitter {
 public:
  // Hands the textures over.
  Submitter(GpuSession& session, std::span<const Item> items);

  SampleImage<GpuSample> Draw(GpuRasterizer rasterizer, const Viewport& viewport,
                              const Box& window);

 private:
  [[nodiscard]] GpuMaterial MaterialOf(const Material& material, int culled_sign,
                                       Filter filter) const;

  GpuSession& session_;
  std::span<const Item> items_;
  std::map<const Texture*, int32_t> texture_numbers_;
};

}  // namespace rasterd
