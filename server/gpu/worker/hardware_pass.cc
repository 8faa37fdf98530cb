#include <cstddef>

#include "core/raster/samples.h"
#include "server/gpu/worker/gl.h"
#include "server/gpu/worker/pass.h"

namespace rasterd {
namespace {

constexpr const char* kVertexShader =
#include "embedded/hardware.vert.inc"
    ;
constexpr const char* kFragmentShader =
#include "embedded/hardware.frag.inc"
    ;
constexpr const char* kOneSampleShader =
#include "embedded/one_sample.frag.inc"
    ;

// One image with our own mip levels, to be filtered as it is stored or after decoding.
struct DriverTexture {
  explicit DriverTexture(const ReceivedTexture& texture) {
    const TextureHeader& header = texture.header;
    GL(TextureStorage2D)(stored, header.levels, GL_RGBA8, header.width, header.height);
    for (int level = 0; level < header.levels; ++level) {
      const int width = std::max(1, header.width >> level);
      GL(PixelStorei)(GL_UNPACK_ROW_LENGTH, width + 1);
      GL(TextureSubImage2D)
      (stored, level, 0, 0, width, std::max(1, header.height >> level), GL_RGBA, GL_UNSIGNED_BYTE,
       &texture.texels[header.level_start[level]]);
    }
    GL(TextureView)(decoded, GL_TEXTURE_2D, stored, GL_SRGB8_ALPHA8, 0, header.levels, 0, 1);
  }

  // A view needs a name that has no target yet.
  static GlObject NewName() {
    GLuint name = 0;
    GL(GenTextures)(1, &name);
    return {name, GL(DeleteTextures)};
  }

  GlObject stored = NewTexture(GL_TEXTURE_2D);
  GlObject decoded = NewName();
};

void Bind(GLuint unit, GLuint texture, const Sampler& sampler, float level_bias) {
  constexpr std::array kWraps = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
  // By MipFilter, then by TexelFilter.
  constexpr std::array kFilters = {GL_NEAREST,
                                   GL_LINEAR,
                                   GL_NEAREST_MIPMAP_NEAREST,
                                   GL_LINEAR_MIPMAP_NEAREST,
                                   GL_NEAREST_MIPMAP_LINEAR,
                                   GL_LINEAR_MIPMAP_LINEAR};
  const auto number = [](auto choice) { return static_cast<size_t>(choice); };
  const auto set = [&](GLenum name, GLint value) { GL(TextureParameteri)(texture, name, value); };
  set(GL_TEXTURE_WRAP_S, kWraps[number(sampler.wrap_u)]);
  set(GL_TEXTURE_WRAP_T, kWraps[number(sampler.wrap_v)]);
  set(GL_TEXTURE_MAG_FILTER, kFilters[number(sampler.magnify)]);
  set(GL_TEXTURE_MIN_FILTER, kFilters[2 * number(sampler.mip) + number(sampler.minify)]);
  GL(TextureParameterf)(texture, GL_TEXTURE_LOD_BIAS, level_bias);
  GL(BindTextureUnit)(unit, texture);
}

void PointAtCorners() {
  const auto place = [](size_t offset) { return reinterpret_cast<const void*>(offset); };
  constexpr GLsizei kStride = sizeof(GpuCorner);
  GL(VertexAttribPointer)(0, 4, GL_FLOAT, GL_FALSE, kStride, place(offsetof(GpuCorner, clip)));
  GL(VertexAttribPointer)(1, 3, GL_FLOAT, GL_FALSE, kStride, place(offsetof(GpuCorner, uv)));
  GL(VertexAttribIPointer)(2, 1, GL_UNSIGNED_INT, kStride, place(offsetof(GpuCorner, id)));
}

// ssaa4 is four drawings through shifted viewports. One of twice the size would snap the vertices
// to a finer grid.
class HardwarePass final : public GlPass {
 public:
  HardwarePass(const GpuPass& pass, std::span<const ReceivedTexture> textures)
      : pass_(pass),
        multisampled_(pass.pipeline.antialias == Antialias::kMsaa4),
        points_(LayoutOf(multisampled_ ? Antialias::kNone : pass.pipeline.antialias).Points()) {
    for (const ReceivedTexture& texture : textures) textures_.emplace_back(texture);
    while (targets_.size() < points_.size()) {
      targets_.emplace_back(pass.window.Width(), pass.window.Height(), multisampled_ ? 4 : 1);
    }
    static const GLuint program = LinkProgram(kVertexShader, kFragmentShader);
    GL(UseProgram)(program);
    // The depth is ours negated, and so has the same precision.
    GL(ClipControl)(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    GL(Enable)(GL_DEPTH_TEST);
    GL(DepthFunc)(GL_GREATER);
  }

  void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) override {
    Use(material);
    const GlObject buffer = NewBuffer(RawBytes(corners));
    GL(BindBuffer)(GL_ARRAY_BUFFER, buffer);
    PointAtCorners();
    for (GLuint i = 0; i < kAttributes; ++i) GL(EnableVertexAttribArray)(i);
    const Box& viewport = pass_.viewport;
    for (size_t i = 0; i < targets_.size(); ++i) {
      const auto start = [](int pixels, int32_t sixteenths) {
        return static_cast<float>(pixels) + 0.5F - static_cast<float>(sixteenths) / kSixteenths;
      };
      targets_[i].Use();
      GL(ViewportIndexedf)
      (0, start(viewport.left - pass_.window.left, points_[i].x),
       start(viewport.top - pass_.window.top, points_[i].y), static_cast<float>(viewport.Width()),
       static_cast<float>(viewport.Height()));
      GL(DrawArrays)(GL_TRIANGLES, 0, static_cast<GLsizei>(corners.size()));
    }
    for (GLuint i = 0; i < kAttributes; ++i) GL(DisableVertexAttribArray)(i);
  }

  void Read(int sample, std::span<GpuSample> out) override {
    if (!multisampled_) {
      targets_[sample].Read(out.data());
      return;
    }
    if (targets_.size() == 1) targets_.emplace_back(pass_.window.Width(), pass_.window.Height(), 1);
    static const GLuint program = LinkWholeTargetProgram(kOneSampleShader);
    GL(UseProgram)(program);
    GL(Uniform1i)(0, sample);
    GL(BindTextureUnit)(0, targets_[0].color);
    targets_[1].Use();
    DrawEverywhere();
    targets_[1].Read(out.data());
  }

 private:
  static constexpr GLuint kAttributes = 3;

  void Use(const GpuMaterial& material) const {
    // Row 0 is at y = -1, so a positive area is counter-clockwise to GL, and its front.
    (material.culled_sign == 0 ? GL(Disable) : GL(Enable))(GL_CULL_FACE);
    GL(CullFace)(material.culled_sign > 0 ? GL_FRONT : GL_BACK);
    const bool textured = material.texture != GpuMaterial::kNoTexture;
    GL(Uniform1f)(0, material.alpha_cutoff);
    GL(Uniform1i)(1, textured);
    GL(Uniform1i)(2, pass_.pipeline.shading == Shading::kPbr);
    GL(Uniform1i)(3, material.sampler.mip != MipFilter::kNone);
    if (!textured) return;
    // Supersamples lie half a pixel apart.
    const float level_bias = targets_.size() > 1 ? -1 : 0;
    Bind(0, textures_[material.texture].stored, material.sampler, level_bias);
    Bind(1, textures_[material.texture].decoded, material.sampler, level_bias);
  }

  const GpuPass pass_;
  const bool multisampled_;
  const std::span<const SamplePoint> points_;  // one for each drawing
  std::vector<DriverTexture> textures_;
  std::vector<Target> targets_;
};

}  // namespace

std::unique_ptr<GlPass> BeginHardwarePass(const GpuPass& pass,
                                          std::span<const ReceivedTexture> textures) {
  return std::make_unique<HardwarePass>(pass, textures);
}

}  // namespace rasterd
