#include "core/inspect/pictures/sheet.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/inspect/pictures/font.h"
#include "core/inspect/pictures/palette.h"
#include "core/inspect/pictures/pictures.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

constexpr int kColumns = 4;
constexpr int kLargestPanel = 512;
constexpr int kNarrowestCard = 360;
constexpr int kGap = 14;
constexpr int kPadding = 12;
constexpr int kHeadHeight = 62;
constexpr int kLegendLine = 22;
constexpr int kFootHeight = 2 * kLegendLine + 10;
constexpr int kSwatch = 12;

constexpr Rgba8 kPaper = {22, 25, 33, 255};
constexpr Rgba8 kCard = {35, 39, 51, 255};
constexpr Pen kTitlePen = {17, 2.1F, {244, 246, 250, 255}};
constexpr Pen kNumberPen = {17, 2.1F, kSkyBlue};
constexpr Pen kSmallPen = {11.2F, 1.3F, kSilver};

// A panel's pixel is the mean of `down` by `down` of the frame's, or repeats one `up` times.
struct Scale {
  explicit Scale(const Frame& frame) {
    const int side = std::max(frame.width, frame.height);
    down = (side + kLargestPanel - 1) / kLargestPanel;
    up = std::max(kLargestPanel / side, 1);
    width = (frame.width + down - 1) / down * up;
    height = (frame.height + down - 1) / down * up;
  }

  int down, up, width, height;
};

Rgba8 MeanOverInk(const Picture& picture, int left, int top, int side) {
  const Image<Rgba8>& image = picture.image;
  const Box box = Box{left, top, left + side - 1, top + side - 1}.Within(
      {0, 0, image.width - 1, image.height - 1});
  std::array<int, 3> sum{};
  for (int y = box.top; y <= box.bottom; ++y) {
    for (int x = box.left; x <= box.right; ++x) {
      if (picture.is_dots && image.At(x, y).a != 0) return image.At(x, y);
      const Rgba8 pixel = Mix(kInk, image.At(x, y), image.At(x, y).a);
      sum = {sum[0] + pixel.r, sum[1] + pixel.g, sum[2] + pixel.b};
    }
  }
  const int count = box.Width() * box.Height();
  const auto mean = [&](int total) { return static_cast<uint8_t>((total + count / 2) / count); };
  return {mean(sum[0]), mean(sum[1]), mean(sum[2]), 255};
}

void DrawLegend(const Picture& picture, int baseline, Image<Rgba8>& card) {
  constexpr int kLabelGap = 6;
  constexpr int kKeyGap = 14;
  int x = kPadding;
  const auto write = [&](const std::string& label, int gap) {
    DrawText(label, kSmallPen, x, baseline, card);
    x += TextWidth(label, kSmallPen) + gap;
  };
  const auto fill = [&](Rgba8 color, int width) {
    const Box box = Box{x, baseline - kSwatch, x + width - 1, baseline - 1}.Within(
        {0, 0, card.width - 1, card.height - 1});
    if (!box.IsEmpty()) FillBox(box, color, card);
    x += width;
  };
  if (!picture.ramp_high.empty()) {
    constexpr int kRampWidth = 112;
    write(picture.ramp_low, kLabelGap);
    for (int i = 0; i < kRampWidth; ++i) fill(Ramp(static_cast<float>(i) / (kRampWidth - 1)), 1);
    x += kLabelGap;
    write(picture.ramp_high, kKeyGap);
  }
  for (const LegendKey& key : picture.keys) {
    if (x + kSwatch + kLabelGap + TextWidth(key.label, kSmallPen) > card.width - kPadding) {
      x = kPadding;
      baseline += kLegendLine;
    }
    fill(key.color, kSwatch);
    x += kLabelGap;
    write(key.label, kKeyGap);
  }
}

void DrawCard(const Picture& picture, size_t number, std::string_view name, const Scale& scale,
              Image<Rgba8>& card) {
  const std::string digits = std::to_string(number) + " ";
  DrawText(digits, kNumberPen, kPadding, 29, card);
  DrawText(name, kTitlePen, kPadding + TextWidth(digits, kNumberPen), 29, card);
  DrawText(picture.summary, kSmallPen, kPadding, 52, card);
  const int left = (card.width - scale.width) / 2;
  for (int y = 0; y < scale.height; ++y) {
    ThrowIfStopped();
    for (int x = 0; x < scale.width; ++x) {
      card.At(left + x, kHeadHeight + y) =
          MeanOverInk(picture, x / scale.up * scale.down, y / scale.up * scale.down, scale.down);
    }
  }
  DrawLegend(picture, kHeadHeight + scale.height + kLegendLine, card);
}

}  // namespace

Channels SheetChannels() {
  Channels channels;
  for (const Painter& painter : AllPainters()) channels |= painter.Reads();
  return channels;
}

Image<Rgba8> DrawSheet(const Frame& frame) {
  const std::span<const Painter> panels = AllPainters();
  const Scale scale(frame);
  const int width = std::max(scale.width, kNarrowestCard);
  const int height = kHeadHeight + scale.height + kFootHeight;
  const int rows = (static_cast<int>(panels.size()) + kColumns - 1) / kColumns;
  Image<Rgba8> sheet(kColumns * (width + kGap) + kGap, rows * (height + kGap) + kGap, kPaper);
  ParallelFor(panels.size(), [&](size_t i) {
    Image<Rgba8> card(width, height, kCard);
    DrawCard(panels[i].paint(frame), i + 1, NameOf(panels[i].channel), scale, card);
    const int left = kGap + static_cast<int>(i % kColumns) * (width + kGap);
    const int top = kGap + static_cast<int>(i / kColumns) * (height + kGap);
    for (int y = 0; y < height; ++y) std::copy_n(card.Row(y), width, &sheet.At(left, top + y));
  });
  return sheet;
}

}  // namespace rasterd
