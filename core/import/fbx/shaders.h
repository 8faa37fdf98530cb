#pragma once
#include <functional>
#include <span>

#include "core/import/fbx/document.h"
#include "core/import/material_sketch.h"

namespace rasterd::fbx {

// What a material is made from.
struct ShaderInputs {
  const Properties& properties;
  std::span<const Link> textures;  // by the property that each drives; the last one counts
  std::function<TextureMap(const Object& texture)> read_texture;
};

// Lambert and Phong, which every material has at least as a fallback.
void SketchClassicShader(const ShaderInputs& inputs, bool is_lambert, bool from_blender,
                         MaterialSketch& sketch);

// The shaders of Maya, 3ds Max and their renderers, whose properties have names such as
// "Maya|baseColor". False, with nothing done, if the material is none of them.
bool SketchPhysicalShader(const ShaderInputs& inputs, MaterialSketch& sketch);

}  // namespace rasterd::fbx
