#pragma once
#include <memory>

#include "core/import/gltf/accessor.h"
#include "core/import/gltf/field.h"

namespace draco {
class PointCloud;
}

namespace rasterd::gltf {

struct DracoCounts {
  uint32_t faces = 0;
  uint32_t points = 0;
};

// What the data's header claims. The decoder allocates for that before it checks anything.
DracoCounts MeasureDraco(const Field& extension, ByteView packed);

// A primitive's KHR_draco_mesh_compression data, decoded.
class DracoGeometry {
 public:
  DracoGeometry(const Field& extension, ByteView packed);

  // The attribute whose id `id` holds; `layout` says whether its integers are normalized.
  [[nodiscard]] Accessor Attribute(const Field& id, const Accessor& layout) const;
  // Those of its triangles; none for a point cloud.
  [[nodiscard]] Buffer<uint32_t> Indices() const;

 private:
  std::shared_ptr<const draco::PointCloud> points_;
};

}  // namespace rasterd::gltf
