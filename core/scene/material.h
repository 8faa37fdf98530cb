#pragma once
#include <array>
#include <limits>
#include <memory>
#include <string>

#include "core/base/buffer.h"
#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/scene/texture.h"

namespace rasterd {

// An image file that is not decoded until a render needs it.
struct EncodedImage {
  std::string name;  // for messages
  SharedBytes bytes;
  std::string key;  // names the content, if a cache has seen it
};

enum class Wrap { kRepeat, kClamp, kMirror };
enum class TexelFilter { kNearest, kLinear };
enum class MipFilter { kNone, kNearest, kLinear };

struct Sampler {
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  TexelFilter magnify = TexelFilter::kLinear;
  TexelFilter minify = TexelFilter::kLinear;
  MipFilter mip = MipFilter::kLinear;

  bool operator==(const Sampler&) const = default;
};

// One use of an image. Readers set `image`; LoadTextures then sets `texture`, which is what is
// drawn.
struct TextureMap {
  std::shared_ptr<const EncodedImage> image;
  std::shared_ptr<const Texture> texture;
  Sampler sampler;
  int uv_set = 0;  // 0 or 1
  // Rows of the affine map of (u, v, 1) into the image, where (0, 0) is the top left.
  std::array<Vec3f, 2> uv_transform = {{{1, 0, 0}, {0, 1, 0}}};
};

// Each has the channels and the colour space that glTF gives it.
enum class MapKind {
  kBaseColor,
  kMetallicRoughness,
  kNormal,
  kOcclusion,
  kEmissive,
  kSpecularGlossiness,
  kSpecular,
  kSpecularColor,
  kClearcoat,
  kClearcoatRoughness,
  kClearcoatNormal,
  kSheenColor,
  kSheenRoughness,
  kTransmission,
  kThickness,
  kIridescence,
  kIridescenceThickness,
  kAnisotropy,
  kDiffuseTransmission,
  kDiffuseTransmissionColor,
  kCount,
};

enum class AlphaMode { kOpaque, kMask, kBlend };

// glTF's material model. Colours are linear. The defaults are those of a model with no material.
struct Material {
  std::string name;
  Color base_color = {0.5F, 0.5F, 0.5F, 1};
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0.5F;
  // The base colour texture's alpha may be no opacity, which only decoding shows. An opaque
  // material is masked if it is a cut-out, and a blended one ignores it if it is clear all over.
  bool masked_if_cut_out = false;
  bool double_sided = true;
  bool unlit = false;
  bool colorless = false;  // the base colour is a stand-in, as its file gives none
  // In pixels of the picture. With 0, a line is one pixel wide, and a point is as its mesh says.
  float point_size = 0;
  float line_width = 0;

  float metallic = 0;
  float roughness = 0.5F;
  float normal_scale = 1;
  float occlusion_strength = 1;
  Vec3f emissive = {0, 0, 0};  // times its strength
  float ior = 1.5F;
  float specular = 1;
  Vec3f specular_color = {1, 1, 1};
  // KHR_materials_pbrSpecularGlossiness: `base_color` is the diffuse colour, `specular_color` the
  // reflectance at normal incidence, and `roughness` one minus the glossiness.
  bool specular_glossiness = false;
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;
  Vec3f sheen_color = {0, 0, 0};
  float sheen_roughness = 0;
  float transmission = 0;
  float thickness = 0;  // in the mesh's units
  float attenuation_distance = std::numeric_limits<float>::infinity();
  Vec3f attenuation_color = {1, 1, 1};
  float iridescence = 0;
  float iridescence_ior = 1.3F;
  float iridescence_least_thickness = 100;  // in nanometres
  float iridescence_most_thickness = 400;
  float anisotropy = 0;
  Vec2f anisotropy_direction = {1, 0};  // along the tangent and the bitangent; of unit length
  float diffuse_transmission = 0;
  Vec3f diffuse_transmission_color = {1, 1, 1};

  std::array<TextureMap, static_cast<size_t>(MapKind::kCount)> maps;

  [[nodiscard]] TextureMap& Map(MapKind kind) { return maps[static_cast<size_t>(kind)]; }
  [[nodiscard]] const TextureMap& Map(MapKind kind) const {
    return maps[static_cast<size_t>(kind)];
  }
};

}  // namespace rasterd
