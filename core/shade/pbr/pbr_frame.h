#pragma once
#include "core/scene/material.h"
#include "core/shade/crop.h"
#include "core/shade/effects/occlusion.h"
#include "core/shade/pbr/environment.h"
#include "core/shade/rays.h"

namespace rasterd {

// What pbr shading knows of a frame beyond its ShadeFrame.
struct PbrFrame {
  Rays rays;
  Environment environment;
  const OcclusionMap* occlusion = nullptr;
  // The finished picture of all but the surfaces that transmit light, with premultiplied alpha.
  // It has a texture if the scene has such a surface.
  TextureMap backdrop;
  Mat4 to_backdrop;  // from the rays' space to that picture's clip space
  Crop crop;
};

}  // namespace rasterd
