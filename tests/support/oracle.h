#pragma once
#include <cstdint>
#include <vector>

#include "core/raster/pipeline.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

// A slow, plain rasterizer that shares no code with the real one: every triangle is tested against
// every sample that is asked for. It clips against the near plane and the guard band.
namespace rasterd {

struct OracleHit {
  uint32_t id;   // from 1
  double depth;  // from -1 at the near plane to 0 at the far one
};

class Oracle {
 public:
  Oracle(const Scene& scene, const View& view, const Pipeline& pipeline);

  // The triangles that cover the point at x and y, in sixteenths of a pixel from the image's top
  // left corner, in drawing order. Those past the far plane are included.
  [[nodiscard]] std::vector<OracleHit> HitsAt(int64_t x, int64_t y) const;

 private:
  struct Vertex {
    int64_t x, y;
    double depth;
  };
  struct Triangle {
    uint32_t id;
    Vertex a, b, c;  // clockwise in the image
  };

  void AddFan(uint32_t id, const std::vector<Vertex>& polygon, bool mirrored, Cull cull);
  [[nodiscard]] bool IsInside(const Vertex& from, const Vertex& to, const Vertex& point) const;
  static int64_t Side(const Vertex& from, const Vertex& to, const Vertex& point);

  FillRule fill_rule_;
  std::vector<Triangle> triangles_;
};

}  // namespace rasterd
