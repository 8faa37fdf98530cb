#include "core/image/png_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "core/base/stopping.h"
#include "core/image/codecs.h"
#include "core/image/inflate.h"

namespace rasterd {
namespace {

constexpr size_t kHeaderSize = 13;

// Section 9.4 of the PNG specification, on all channels of a pixel at once.
using PixelChannels = int16_t __attribute__((vector_size(16)));
using PixelBytes = uint8_t __attribute__((vector_size(8)));

PixelChannels LoadChannels(const uint8_t* bytes) {
  PixelBytes loaded;
  std::memcpy(&loaded, bytes, sizeof loaded);
  return __builtin_convertvector(loaded, PixelChannels);
}

PixelChannels Paeth(PixelChannels left, PixelChannels above, PixelChannels corner) {
  // The nearest of the three to left + above - corner, with the distances solved for `corner`.
  const PixelChannels low = left < above ? left : above;
  const PixelChannels high = left < above ? above : left;
  const PixelChannels threshold = corner * 3 - above - left;
  return threshold > low ? (high > threshold ? corner : low) : high;
}

// Undoes a filter in which each pixel waits for the one on its left. Like `in` and `above`, `out`
// must have room for a word past its end.
template <size_t kPixel, class Predict>
void UnfilterChain(const uint8_t* in, const uint8_t* above, uint8_t* out, size_t size,
                   const Predict& predict) {
  // Textures have wide flat areas. There the residuals are zero and the row above is one colour,
  // so if the last pixel has that colour too, each of these filters repeats it.
  constexpr size_t kSpan = 16 * kPixel;
  constexpr std::array<uint8_t, kSpan> kZeros{};
  const auto is_flat = [&](size_t i) {
    return i > 0 && i + kSpan <= size && std::memcmp(in + i, kZeros.data(), kSpan) == 0 &&
           std::memcmp(above + i, above + i - kPixel, kSpan) == 0 &&
           std::memcmp(out + i - kPixel, above + i, kPixel) == 0;
  };
  PixelChannels left = {};
  PixelChannels corner = {};
  for (size_t first = 0; first < size; first += kSpan) {
    if (is_flat(first)) {
      std::memcpy(out + first, above + first, kSpan);
      continue;
    }
    for (size_t i = first; i < std::min(size, first + kSpan); i += kPixel) {
      const PixelChannels up = LoadChannels(above + i);
      left = (LoadChannels(in + i) + predict(left, up, corner)) & 255;
      corner = up;
      const auto bytes = __builtin_convertvector(left, PixelBytes);
      std::memcpy(out + i, &bytes, sizeof bytes);
    }
  }
}

template <size_t kPixel>
void Unfilter(PngFilter filter, const uint8_t* in, const uint8_t* above, uint8_t* out,
              size_t size) {
  switch (filter) {
    case PngFilter::kNone:
      std::memcpy(out, in, size);
      break;
    case PngFilter::kSub:
      UnfilterChain<kPixel>(in, above, out, size,
                            [](PixelChannels left, PixelChannels, PixelChannels) { return left; });
      break;
    case PngFilter::kUp:
      for (size_t i = 0; i < size; ++i) out[i] = in[i] + above[i];
      break;
    case PngFilter::kAverage:
      UnfilterChain<kPixel>(
          in, above, out, size,
          [](PixelChannels left, PixelChannels up, PixelChannels) { return (left + up) >> 1; });
      break;
    case PngFilter::kPaeth:
      UnfilterChain<kPixel>(in, above, out, size,
                            [](PixelChannels left, PixelChannels up, PixelChannels corner) {
                              return Paeth(left, up, corner);
                            });
      break;
    default:
      ThrowDamagedImage("PNG", "unknown filter");
  }
}

// A sub-image: its first pixel, and the distances between its pixels.
struct Pass {
  int x, y, across, down;
};
constexpr std::array<Pass, 1> kWhole = {{{0, 0, 1, 1}}};
constexpr std::array<Pass, 7> kAdam7 = {{{0, 0, 8, 8},
                                         {4, 0, 8, 8},
                                         {0, 4, 4, 8},
                                         {2, 0, 4, 4},
                                         {0, 2, 2, 4},
                                         {1, 0, 2, 2},
                                         {0, 1, 1, 2}}};

void Require(bool sound) {
  if (!sound) ThrowDamagedImage("PNG", "bad compressed data");
}

// It holds an 8K texture. A larger picture is inflated row by row, to save memory.
constexpr size_t kMostInflatedAtOnce = size_t{320} << 20;

bool HasSoundColors(const PngFile& file) {
  const size_t entries = file.palette.size() / 3;
  const size_t alphas = file.transparency.size();
  if (entries > 256 || file.palette.size() % 3 != 0) return false;
  if (file.color == PngColor::kPalette) return entries > 0 && alphas <= entries;
  return alphas == 0 || (file.Channels() % 2 == 1 && alphas == size_t{2} * file.Channels());
}

// The inflated data, row by row.
class FilteredRows {
 public:
  explicit FilteredRows(const PngFile& file) {
    const ByteView packed = Join(file.data);
    const size_t size = (size_t{1} * file.size.width * file.Channels() + 1) * file.size.height;
    const DeflateFraming framing = file.apple ? DeflateFraming::kBare : DeflateFraming::kZlib;
    Require(file.IsUsual() || file.regular);
    if (file.IsUsual() && size <= kMostInflatedAtOnce) {
      inflated_.resize(size);
      Require(Inflate(packed, framing, inflated_));
    } else {
      inflater_.emplace(packed, framing);
    }
  }

  const uint8_t* Take(size_t size) {
    if (!inflater_) return &inflated_[(taken_ += size) - size];
    inflated_.resize(size);
    Require(inflater_->Read(inflated_));
    return inflated_.data();
  }

  void Finish() { Require(!inflater_ || inflater_->Finish()); }

 private:
  ByteView Join(const std::vector<ByteView>& pieces) {
    if (pieces.size() == 1) return pieces[0];
    size_t size = 0;
    for (const ByteView piece : pieces) size += piece.size();
    joined_.reserve(size);
    for (const ByteView piece : pieces) {
      ThrowIfStopped();
      AppendBytes(joined_, piece);
    }
    return joined_;
  }

  Bytes joined_;
  std::optional<Inflater> inflater_;
  Bytes inflated_;  // one row, or with no inflater, all
  size_t taken_ = 0;
};

}  // namespace

PngFile::PngFile(ByteView bytes) {
  ByteView header;
  bool in_order = AsText(bytes).starts_with(kPngSignature);
  bool ended = false;
  for (size_t at = kPngSignature.size(); at + kPngChunkOverhead <= bytes.size();) {
    ThrowIfStopped();
    const size_t length = BigEndian32(&bytes[at]);
    const std::string_view type = AsText(bytes.subspan(at + 4, 4));
    ended = type == "IEND";
    if (ended) break;
    if (length > bytes.size() - at - kPngChunkOverhead) ThrowDamagedImage("PNG", "it is cut short");
    const ByteView body = bytes.subspan(at + 8, length);
    const bool is_ancillary = (type[0] & 32) != 0;
    apple = apple || type == "CgBI";
    in_order = in_order && (header.empty()                     ? type == "IHDR" || type == "CgBI"
                            : type == "PLTE" || type == "tRNS" ? data.empty()
                                                               : is_ancillary || type == "IDAT");
    if (type == "IHDR" && header.empty()) header = body;
    if (type == "PLTE") palette = body;
    if (type == "tRNS") transparency = body;
    if (type == "IDAT") data.push_back(body);
    if (type == "fcTL") frames.push_back({body});
    if (!frames.empty() && (type == "IDAT" || (type == "fdAT" && length >= 4))) {
      frames.back().data.push_back(body.subspan(type == "fdAT" ? 4 : 0));  // past its number
    }
    at += length + kPngChunkOverhead;
  }
  if (header.size() != kHeaderSize) ThrowDamagedImage("PNG", "it has no header");
  constexpr size_t kMostPixelsPerByte = size_t{8} * 1032;  // one bit each, at deflate's best
  size = CheckedImageSize(BigEndian32(header.data()), BigEndian32(&header[4]),
                          bytes.size() * kMostPixelsPerByte);
  depth = header[8];
  color = static_cast<PngColor>(header[9]);
  interlaced = header[12] != 0;
  if (apple && (depth != 8 || Channels() < 3)) ThrowDamagedImage("PNG", "bad CgBI header");
  regular = in_order && ended && header[10] == 0 && header[11] == 0 && header[12] <= 1 &&
            HasSoundColors(*this);
}

bool PngFile::IsUsual() const {
  const bool has_color_key =
      !transparency.empty() && (color == PngColor::kGrey || color == PngColor::kRgb);
  return depth == 8 && !interlaced && !has_color_key && Channels() > 0;
}

int PngFile::Channels() const {
  if (depth > 16 || !std::has_single_bit(static_cast<unsigned>(depth))) return 0;
  if (color == PngColor::kGrey) return 1;
  if (color == PngColor::kPalette) return depth <= 8 ? 1 : 0;
  if (depth < 8) return 0;
  if (color == PngColor::kGreyAlpha) return 2;
  if (color == PngColor::kRgb) return 3;
  return color == PngColor::kRgba ? 4 : 0;
}

void ForEachPngRow(const PngFile& file, const std::function<void(const PngRow&)>& visit) {
  const size_t pixel_bits = size_t{1} * file.Channels() * file.depth;
  if (pixel_bits == 0) ThrowDamagedImage("PNG", "bad header");
  // By the whole bytes in a pixel.
  constexpr std::array<decltype(&Unfilter<1>), 9> kUnfilters = {
      Unfilter<1>, Unfilter<1>, Unfilter<2>, Unfilter<3>, Unfilter<4>,
      nullptr,     Unfilter<6>, nullptr,     Unfilter<8>};
  FilteredRows filtered(file);
  for (const Pass& pass : file.interlaced ? std::span<const Pass>(kAdam7) : kWhole) {
    const int width = (file.size.width - pass.x + pass.across - 1) / pass.across;
    if (width == 0) continue;
    const size_t size = (width * pixel_bits + 7) / 8;
    Bytes above(size + sizeof(PixelBytes), 0);
    Bytes row = above;
    for (int y = pass.y; y < file.size.height; y += pass.down) {
      ThrowIfStopped();
      const uint8_t* in = filtered.Take(size + 1);
      kUnfilters[pixel_bits / 8](static_cast<PngFilter>(in[0]), in + 1, above.data(), row.data(),
                                 size);
      visit({row.data(), width, y, pass.x, pass.across});
      std::swap(row, above);
    }
  }
  filtered.Finish();
}

}  // namespace rasterd
