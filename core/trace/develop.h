#pragma once
#include "core/math/color.h"
#include "core/trace/denoise.h"
#include "core/trace/paths.h"

namespace rasterd {

// Filters the band's own rows, maps their tones, and puts them over the background. That uses up
// their emitted light.
void Develop(const TracedView& view, Color background, Denoiser& denoiser, LightBand& band,
             Image<Rgba8>& image);

}  // namespace rasterd
