#pragma once
#include <optional>

#include "core/frame/pass.h"

// The passes that draw colour and data, each in a file of this folder. One that is optional is left
// out where the scene does not call for it.
namespace rasterd {

// Whoever reads one of these gets Bins that have kept more, as GeometryOptions describes.
struct BinsForCentres {};
struct BinsWithHidden {};
struct BinsWithDropped {};

// Frame::stats and Frame::anything_drawn.
struct Summary {};

// Whether rays light the surfaces, in place of most of the effects.
inline bool IsTraced(const Look& look, Shading shading) {
  return shading == Shading::kPbr && look.quality == Quality::kHigh;
}
inline bool IsTraced(const Subject& subject) {
  return IsTraced(subject.scene.look, subject.pipeline.shading);
}

std::optional<Pass> SolidsPass(const Subject& subject);
std::optional<Pass> GroundShadowPass(const Subject& subject);
std::optional<Pass> LightShadowsPass(const Subject& subject);
std::optional<Pass> OcclusionPass(const Subject& subject);
std::optional<Pass> GlassBackdropPass(const Subject& subject);
Pass LightingPass(const Subject& subject);
// Finds the lines that InkPass paints.
std::optional<Pass> OutlinePass(const Subject& subject);
Pass CameraSpacePass();
Pass GeometryPass();
std::optional<Pass> ColorPass(const Subject& subject);
std::optional<Pass> TracedColorPass(const Subject& subject);
Pass CentresPass();
Pass DataBuffersPass();
// The first may overwrite the centres, and the second joins what it found in each tile.
Pass MaskPiecesPass();
Pass MasksPass();
Pass SummaryPass();

// These change an image of colours in place.
Pass BackgroundPass(Channel image);
std::optional<Pass> InkPass(const Subject& subject, Channel image);
// Cuts each channel to five bits after a 4x4 ordered dither, as the first PlayStation did. Alpha
// stays, and so do black and empty pixels.
std::optional<Pass> DitherPass(const Subject& subject, Channel image);

}  // namespace rasterd
