#include "host/memory/estimate.h"

#include "proto/scene_spec.h"

namespace rasterd {

MemoryEstimate EstimateToDraw(const Request& request) {
  constexpr uint64_t kFixed = uint64_t{8} << 20;
  constexpr uint64_t kPerView = 2048;                // its camera, and its part of the manifest
  constexpr uint64_t kPerPixel = 8;                  // for effects and bins
  constexpr uint64_t kForRays = uint64_t{64} << 20;  // a band of the picture's noisy light
  const FrameSizes frames = request.Frames();
  // Encoding a buffer takes about as much again.
  return {frames.most_bytes, kFixed + 2 * frames.most_bytes + kPerPixel * frames.most_pixels +
                                 kPerView * frames.count +
                                 (request.Spec().IsTraced() ? kForRays : 0)};
}

uint64_t EstimateToLoad(std::string_view format, uint64_t file_bytes) {
  // A binary STL file is larger than its mesh, while archives and textures are a small part of what
  // they unpack to. The file itself counts too.
  return file_bytes * (format == "stl" ? 3 : format == "obj" || format == "ply" ? 5 : 24);
}

}  // namespace rasterd
