#pragma once
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/image/decode.h"
#include "core/image/encode.h"

// Animations that loop for ever. Each frame is whole and replaces the one before, clear pixels
// included: so nothing leaves a ghost, and frames can be encoded apart and in any order.
namespace rasterd {

// In this range, both formats can state a frame's time.
inline constexpr double kLeastFps = 0.01;
inline constexpr double kMostFps = 1000;

struct EncodedFrames {
  std::span<const Bytes> frames;  // at least one
  ImageSize size;                 // of each
  double fps = 1;
};

// Of frames from EncodePngData.
Bytes JoinPngFrames(const EncodedFrames& animation, std::span<const PngText> texts = {});
// Of frames from EncodeWebp.
Bytes JoinWebpFrames(const EncodedFrames& animation);

struct StillFrame {
  SharedBytes file;  // a picture in the animation's format
  double seconds = 0;
};

// The frames of such an animation. Any other file is its own only frame.
std::vector<StillFrame> SplitFrames(const SharedBytes& file);

}  // namespace rasterd
