// libwebp's WebPAnimEncoder takes frames one by one, and tries each in several ways. Its muxer
// takes them as many threads have encoded them. The session frees what the muxer allocates.
#include <webp/mux.h>

#include <algorithm>
#include <cmath>

#include "core/base/stopping.h"
#include "core/image/animation.h"
#include "core/image/codecs.h"
#include "core/image/webp_session.h"

namespace rasterd {
namespace {

// Frames last whole milliseconds. Rounding their starts keeps the rate from drifting.
int MillisecondsOf(size_t frame, double fps) {
  const auto start = [&](size_t i) { return std::llround(1000 * static_cast<double>(i) / fps); };
  return static_cast<int>(start(frame + 1) - start(frame));
}

bool Assemble(const EncodedFrames& animation, WebPData& file) {
  WebPMux* mux = WebPMuxNew();
  for (size_t i = 0; i < animation.frames.size(); ++i) {
    const Bytes& still = animation.frames[i];
    const WebPMuxFrameInfo frame = {.bitstream = {still.data(), still.size()},
                                    .duration = MillisecondsOf(i, animation.fps),
                                    .id = WEBP_CHUNK_ANMF,
                                    .dispose_method = WEBP_MUX_DISPOSE_NONE,
                                    .blend_method = WEBP_MUX_NO_BLEND};
    if (WebPMuxPushFrame(mux, &frame, /*copy_data=*/0) != WEBP_MUX_OK) return false;
  }
  const WebPMuxAnimParams clear_and_endless = {.bgcolor = 0, .loop_count = 0};
  return WebPMuxSetAnimationParams(mux, &clear_and_endless) == WEBP_MUX_OK &&
         WebPMuxAssemble(mux, &file) == WEBP_MUX_OK;
}

Bytes CopyOf(const WebPData& data) {
  Bytes copy;
  AppendBytes(copy, {data.bytes, data.size});
  return copy;
}

}  // namespace

Bytes JoinWebpFrames(const EncodedFrames& animation) {
  constexpr size_t kMostHeaderBytes = 64;  // of the file, and of each frame
  size_t size = kMostHeaderBytes;
  for (const Bytes& frame : animation.frames) size += frame.size() + kMostHeaderBytes;
  WebpSession session;
  WebPData file = {};
  bool assembled = false;
  if (size <= UINT32_MAX) session.Run(size, [&] { assembled = Assemble(animation, file); });
  if (assembled) return CopyOf(file);
  throw Error(ErrorKind::kTooLarge, "image_too_large",
              "The animation is too large for WebP, whose files end at 4 GiB: ask for fewer or "
              "smaller frames, or for animation.png.");
}

std::vector<StillFrame> SplitWebpFrames(ByteView bytes) {
  WebpSession session;
  const WebPData file = {bytes.data(), bytes.size()};
  WebPMux* mux = nullptr;
  ImageSize canvas;
  int count = 0;
  session.Run(bytes.size(), [&] {
    mux = WebPMuxCreate(&file, /*copy_data=*/0);
    if (WebPMuxGetCanvasSize(mux, &canvas.width, &canvas.height) == WEBP_MUX_OK) {
      WebPMuxNumChunks(mux, WEBP_CHUNK_ANMF, &count);
    }
  });
  std::vector<StillFrame> frames;
  for (int number = 1; number <= count; ++number) {
    WebPMuxFrameInfo frame = {};
    bool found = false;
    session.Run(0, [&] { found = WebPMuxGetFrame(mux, number, &frame) == WEBP_MUX_OK; });
    if (!found || frame.blend_method != WEBP_MUX_NO_BLEND) return {};
    frames.push_back({SharedBytes::Own(CopyOf(frame.bitstream)), frame.duration / 1000.0});
    WebPDataClear(&frame.bitstream);
    const ImageSize size = MeasureWebp(frames.back().file.view);
    if (size.width != canvas.width || size.height != canvas.height) return {};
  }
  return frames;
}

}  // namespace rasterd
