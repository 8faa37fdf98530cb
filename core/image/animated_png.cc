// APNG, as the third edition of the PNG specification has it.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/stopping.h"
#include "core/image/animation.h"
#include "core/image/codecs.h"
#include "core/image/png_chunks.h"

namespace rasterd {
namespace {

// The chunks of the frames are numbered, in their first bytes.
constexpr size_t kNumberBytes = 4;

Bytes BigEndian(std::initializer_list<uint32_t> values) {
  Bytes bytes;
  for (const uint32_t value : values) AppendBigEndian(bytes, value);
  return bytes;
}

// Seconds, as a fraction of two 16-bit numbers. It is exact for rates such as 24 and 29.97.
uint32_t DelayOf(double fps) {
  const auto seconds = static_cast<uint32_t>(std::min(1000.0, UINT16_MAX / fps));
  const auto frames = static_cast<uint32_t>(std::lround(seconds * fps));
  const uint32_t common = std::gcd(seconds, frames);
  return seconds / common << 16 | frames / common;
}

double SecondsOf(uint32_t delay) {
  constexpr uint32_t kUnstated = 100;
  const uint32_t denominator = delay & UINT16_MAX;
  return static_cast<double>(delay >> 16) / (denominator != 0 ? denominator : kUnstated);
}

// An fcTL chunk after its number: the size, no offset, the delay, no disposal and no blending.
Bytes ControlOfWholeFrame(ImageSize size, uint32_t delay) {
  Bytes control = BigEndian({1U * size.width, 1U * size.height, 0, 0, delay});
  AppendBytes(control, std::array<uint8_t, 2>{0, 0});
  return control;
}

}  // namespace

Bytes JoinPngFrames(const EncodedFrames& animation, std::span<const PngText> texts) {
  constexpr uint32_t kEndless = 0;
  const std::span<const Bytes> frames = animation.frames;
  const Bytes control = ControlOfWholeFrame(animation.size, DelayOf(animation.fps));
  Bytes png = StartPng(animation.size, 8, PngColor::kRgba, texts);
  AppendPngChunk(png, "acTL", BigEndian({static_cast<uint32_t>(frames.size()), kEndless}));
  size_t size = png.size() + kPngChunkOverhead;
  for (const Bytes& data : frames) {
    size += 2 * (kPngChunkOverhead + kNumberBytes) + control.size() + data.size();
  }
  png.reserve(size);

  uint32_t number = 0;
  for (size_t i = 0; i < frames.size(); ++i) {
    ThrowIfStopped();
    AppendPngChunk(png, "fcTL", control, BigEndian({number++}));
    // The first frame is also the picture for readers that know no animation.
    AppendPngChunk(png, i == 0 ? "IDAT" : "fdAT", frames[i],
                   i == 0 ? Bytes() : BigEndian({number++}));
  }
  AppendPngChunk(png, "IEND", {});
  return png;
}

std::vector<StillFrame> SplitPngFrames(ByteView bytes) {
  constexpr size_t kDelayAt = 16;
  const PngFile file(bytes);
  if (!file.regular || file.interlaced || file.apple) return {};
  std::vector<StillFrame> frames;
  for (const auto& [numbered, data] : file.frames) {
    ThrowIfStopped();
    if (numbered.size() < kNumberBytes + kDelayAt + sizeof(uint32_t)) return {};
    const ByteView control = numbered.subspan(kNumberBytes);
    const uint32_t delay = BigEndian32(&control[kDelayAt]);
    if (!std::ranges::equal(control, ControlOfWholeFrame(file.size, delay))) return {};
    Bytes png = StartPng(file.size, file.depth, file.color, {}, file.palette);
    if (!file.transparency.empty()) AppendPngChunk(png, "tRNS", file.transparency);
    for (const ByteView piece : data) AppendPngChunk(png, "IDAT", piece);
    AppendPngChunk(png, "IEND", {});
    frames.push_back({SharedBytes::Own(std::move(png)), SecondsOf(delay)});
  }
  return frames;
}

}  // namespace rasterd
