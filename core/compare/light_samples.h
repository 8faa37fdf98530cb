#pragma once
#include "core/compare/driver.h"
#include "core/compare/sample_image.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

bool HasTexture(const Material& material);

// Who filters the base colour's texture.
enum class Texels { kOfSamples, kOurs };

// Shades and resolves a driver's samples into their window of `image`, with the shader that shades
// ours. The pass's viewport must have the samples' layout.
void LightSamples(const ShadeFrame& pass, const SampleImage<GpuSample>& samples, Texels texels,
                  Color background, Image<Rgba8>& image);

}  // namespace rasterd
