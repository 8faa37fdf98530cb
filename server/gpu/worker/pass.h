#pragma once
#include <memory>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "server/gpu/protocol.h"

namespace rasterd {

struct ReceivedTexture {
  TextureHeader header;
  Buffer<uint32_t> texels;
};

// One GpuPass, from its beginning to its samples.
class GlPass {
 public:
  virtual ~GlPass() = default;

  virtual void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) = 0;
  // Gives one sample of each of the window's pixels. No drawing may follow.
  virtual void Read(int sample, std::span<GpuSample> out) = 0;
};

// The textures must outlive the pass.
std::unique_ptr<GlPass> BeginHardwarePass(const GpuPass& pass,
                                          std::span<const ReceivedTexture> textures);
std::unique_ptr<GlPass> BeginShaderPass(const GpuPass& pass,
                                        std::span<const ReceivedTexture> textures);

}  // namespace rasterd
