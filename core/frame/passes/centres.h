#pragma once
#include "core/frame/pass.h"

// The nearest surface at each pixel's centre, which all buffers but the colour describe.
namespace rasterd {

// The shading space of those buffers.
struct CameraSpace {
  // The subject and the viewport must outlive it.
  CameraSpace(const Subject& subject, const View& view, const Viewport& viewport);

  ShadeFrame shading;
  float depth_sign;  // -1 if z points towards the viewer
};

// The visited tile's samples hold those surfaces.
struct Centres {};

void DrawCentres(const CameraSpace& space, TileWorker& worker);

}  // namespace rasterd
