#pragma once
#include "core/scene/material.h"

// The optional parts of a material. What it lacks costs nothing.
namespace rasterd {

inline bool Emits(const Material& material) { return material.emissive != Vec3f{0, 0, 0}; }
inline bool HasCoat(const Material& material) { return material.clearcoat > 0; }
inline bool HasSheen(const Material& material) { return material.sheen_color != Vec3f{0, 0, 0}; }
inline bool Transmits(const Material& material) {
  return material.transmission > 0 && !material.unlit;
}
inline bool IsAnisotropic(const Material& material) { return material.anisotropy > 0; }
// These two are defined by what is metal, which specular-glossiness does not say.
inline bool HasFilm(const Material& material) {
  return material.iridescence > 0 && !material.specular_glossiness;
}
inline bool IsTranslucent(const Material& material) {
  return material.diffuse_transmission > 0 && !material.specular_glossiness;
}

// The map whose texture coordinates give the tangents where a mesh has none; null if none is
// needed.
inline const TextureMap* TangentMap(const Material& material) {
  for (const MapKind kind : {MapKind::kNormal, MapKind::kClearcoatNormal}) {
    if (material.Map(kind).texture) return &material.Map(kind);
  }
  return IsAnisotropic(material) ? &material.Map(MapKind::kAnisotropy) : nullptr;
}

}  // namespace rasterd
