#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/math/vector.h"
#include "core/raster/pipeline.h"
#include "core/raster/primitive.h"
#include "core/scene/material.h"

// What a comparison asks of a graphics driver. The structs are plain bytes, so that they can cross
// to another process and on into a shader.
namespace rasterd {

// The driver's own rasterizer, or a fragment shader that does its job by hand.
enum class GpuRasterizer { kHardware, kShader };

inline constexpr uint64_t kMostShaderTriangles = 10'000;
// Samples take 16 bytes each, so a larger image than this, which holds 1080p, is drawn in parts.
inline constexpr int kMostPassPixels = 2048 * 1088;

struct GpuLimits {
  std::array<char, 256> renderer;  // GL_RENDERER, ended by a zero
  int subpixel_bits;
  int viewport_side;
  int target_side;
  int texture_side;
  bool standard_samples;  // its four samples lie where ours do
};

// One drawing of the scene into a part of the image.
struct GpuPass {
  GpuRasterizer rasterizer;
  Pipeline pipeline;  // the hardware heeds only `antialias` and `shading`
  Box viewport;       // the pixels that clip space spans
  Box window;         // the pixels to draw
};

struct GpuMaterial {
  static constexpr int32_t kNoTexture = -1;

  int32_t culled_sign;  // as in Draw
  float alpha_cutoff;   // 0 on an opaque surface
  int32_t texture;      // counted in the order of AddTexture
  Sampler sampler;
};

struct GpuCorner {
  Vec4f clip;  // in Viewport's clip space
  Vec2f uv;    // in the base colour's texture
  float alpha;
  uint32_t id;  // of its triangle
};

// What is seen at one sample. All but the id is taken where the sample is shaded.
struct GpuSample {
  static constexpr uint32_t kPositiveArea = 1U << 31;

  uint32_t id_and_side;  // 0 where nothing is seen
  float weight_b, weight_c;
  uint32_t texel;  // red, green and blue from the low bit: sRGB codes times 4, in 10 bits each

  [[nodiscard]] uint32_t Id() const { return id_and_side & ~kPositiveArea; }
  [[nodiscard]] Vec4f Codes() const {
    const auto code = [&](int shift) { return static_cast<float>(texel >> shift & 1023) / 4; };
    return {code(0), code(10), code(20), 0};
  }
};

// The sole use of a driver. Its functions throw Error, and it is of no use after that.
class GpuSession {
 public:
  virtual ~GpuSession() = default;

  [[nodiscard]] virtual const GpuLimits& Limits() const = 0;
  virtual void AddTexture(const Texture& texture) = 0;
  virtual void Begin(const GpuPass& pass) = 0;
  // Three corners to a triangle.
  virtual void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) = 0;
  // Gives the first sample of each of the window's pixels, row by row, then the second, and so on.
  virtual void Finish(std::span<GpuSample> samples) = 0;
};

class GpuDriver {
 public:
  virtual ~GpuDriver() = default;

  // Waits for its turn. Thread-safe. Throws an Error, whose code is "no_gpu_worker" if this machine
  // has no driver.
  virtual std::unique_ptr<GpuSession> Open() = 0;
};

}  // namespace rasterd
