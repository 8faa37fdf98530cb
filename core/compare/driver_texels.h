#pragma once
#include <array>

#include "core/shade/shader.h"

namespace rasterd {

// Gives the shader the base colour's texture as a driver filtered it.
struct DriverTexels final : BaseTextureReader {
  void Read(const ShadeInputs& inputs, RunColors& out) const override;

  std::array<Vec4f, kTileSamples + 1> codes;  // by slot of one tile, in sRGB codes
};

}  // namespace rasterd
