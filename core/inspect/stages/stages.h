#pragma once
#include <initializer_list>
#include <optional>
#include <vector>

#include "core/frame/pass.h"
#include "core/inspect/pictures/pictures.h"

// The buffers that show what each stage did, each with its pass and its picture in a file of this
// folder. They read the frame's own bins and run its own kernels.
namespace rasterd {

Pass VerticesPass();
Pass ClipPass();
Pass CullPass();
Pass WireframePass();
Pass BinsPass();
Pass BlocksPass();
Pass OverdrawPass();
Pass ZbufferPass();
Pass SurfaceValuesPass();

// Draws the edges that nothing hides over an image of colours, if the pipeline asks for them.
std::optional<Pass> VisibleEdgesPass(const Subject& subject, Channel image);

Picture PaintVertices(const Frame& frame);
Picture PaintClip(const Frame& frame);
Picture PaintCull(const Frame& frame);
Picture PaintWireframe(const Frame& frame);
Picture PaintBins(const Frame& frame);
Picture PaintBlocks(const Frame& frame);
Picture PaintOverdraw(const Frame& frame);
Picture PaintZbuffer(const Frame& frame);
Picture PaintBarycentric(const Frame& frame);
Picture PaintUv(const Frame& frame);
Picture PaintMip(const Frame& frame);
Picture PaintAlbedo(const Frame& frame);

// What a stage's pass reads: `more`, and the same bins as every other, so that no stage buffer
// depends on which others are asked for.
std::vector<Resource> StageReads(std::initializer_list<Resource> more = {});

// The pass that calls `record` with each tile that has a primitive.
Pass TileStagePass(Channel image, std::vector<Resource> reads,
                   void (*record)(TileVisit& visit, Frame& frame));

}  // namespace rasterd
