#pragma once
#include "core/scene/texture.h"

// Outside glTF, nothing says what a colour texture's alpha means: games keep gloss there, and some
// programs leave it at zero. Both functions make the mip levels of a texture from its first level.
namespace rasterd {

// Alpha is coverage if the image is a cut-out, and else data. Sets `cut_out`.
Texture RemakeAsPossibleCutOut(Texture texture);
// Alpha is coverage, but an image that is clear all over becomes opaque.
Texture RemakeAsVisible(Texture texture);

}  // namespace rasterd
