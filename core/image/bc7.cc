// BC7, which the Khronos Data Format Specification calls BPTC.
#include <bit>
#include <string_view>
#include <utility>

#include "core/image/blocks.h"
#include "core/image/little_endian.h"

namespace rasterd {
namespace {

enum class LowBit { kNone, kOfEachEnd, kOfEachSubset };

// All but `subsets` and `low_bit` are widths in bits.
struct Mode {
  int subsets;
  int partition;
  int rotation;
  int index_choice;
  int color;
  int alpha;
  LowBit low_bit;
  int index;
  int second_index;
};

constexpr std::array<Mode, 8> kModes = {{{3, 4, 0, 0, 4, 0, LowBit::kOfEachEnd, 3, 0},
                                         {2, 6, 0, 0, 6, 0, LowBit::kOfEachSubset, 3, 0},
                                         {3, 6, 0, 0, 5, 0, LowBit::kNone, 2, 0},
                                         {2, 6, 0, 0, 7, 0, LowBit::kOfEachEnd, 2, 0},
                                         {1, 0, 2, 1, 5, 6, LowBit::kNone, 2, 3},
                                         {1, 0, 2, 0, 7, 8, LowBit::kNone, 2, 2},
                                         {1, 0, 0, 0, 7, 7, LowBit::kOfEachEnd, 4, 0},
                                         {2, 6, 0, 0, 5, 5, LowBit::kOfEachEnd, 2, 0}}};

// For each partition, the subset of each pixel, from the low bits up.
constexpr std::array<uint16_t, 64> kTwoSubsets = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr std::array<uint32_t, 64> kThreeSubsets = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

// For each partition, the pixel of a subset whose index lacks its top bit, as a hexadecimal digit.
// That of the first subset is always pixel 0.
constexpr std::string_view kSecondOfTwo =
    "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view kSecondOfThree =
    "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view kThirdOfThree =
    "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

using Indices = std::array<int, 16>;
using End = std::array<int, 4>;

class Bits {
 public:
  explicit Bits(const uint8_t* bytes)
      : low_(LoadLittleEndian<uint64_t>(bytes)), high_(LoadLittleEndian<uint64_t>(bytes + 8)) {}

  int Take(int count) {
    const auto value = static_cast<int>(low_ & ((1U << count) - 1));
    low_ = low_ >> count | high_ << 1 << (63 - count);
    high_ >>= count;
    return value;
  }

 private:
  uint64_t low_;
  uint64_t high_;
};

// Two for each subset.
std::array<End, 6> TakeEnds(const Mode& mode, Bits& bits) {
  const int count = 2 * mode.subsets;
  std::array<End, 6> ends{};
  for (int channel = 0; channel < 4; ++channel) {
    for (int i = 0; i < count; ++i)
      ends[i][channel] = bits.Take(channel < 3 ? mode.color : mode.alpha);
  }
  const int extra = mode.low_bit == LowBit::kNone ? 0 : 1;
  int low_bit = 0;
  for (int i = 0; i < count; ++i) {
    if (mode.low_bit == LowBit::kOfEachEnd || i % 2 == 0) low_bit = bits.Take(extra);
    for (int channel = 0; channel < 4; ++channel) {
      const int width = (channel < 3 ? mode.color : mode.alpha) + extra;
      const int top = (ends[i][channel] << extra | low_bit) << (8 - width);
      ends[i][channel] = width == extra ? 255 : top | top >> width;
    }
  }
  return ends;
}

// Gives each pixel's weight of the second end, in 64ths. `anchors` has a bit for each pixel.
Indices TakeWeights(int width, unsigned anchors, Bits& bits) {
  const int most = (1 << width) - 1;
  Indices weights;
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = (bits.Take(width - static_cast<int>(anchors >> i & 1)) * 64 + most / 2) / most;
  }
  return weights;
}

unsigned AnchorsOf(int subsets, int partition) {
  const auto bit = [&](std::string_view digits) {
    const char digit = digits[partition];
    return 1U << (digit >= 'a' ? digit - 'a' + 10 : digit - '0');
  };
  if (subsets == 1) return 1;
  return 1 | (subsets == 2 ? bit(kSecondOfTwo) : bit(kSecondOfThree) | bit(kThirdOfThree));
}

size_t SubsetOf(size_t pixel, int subsets, int partition) {
  if (subsets == 1) return 0;
  return subsets == 2 ? kTwoSubsets[partition] >> pixel & 1
                      : kThreeSubsets[partition] >> 2 * pixel & 3;
}

}  // namespace

PixelBlock DecodeBc7(const uint8_t* bytes) {
  PixelBlock block{};
  if (bytes[0] == 0) return block;  // a mode that is reserved
  const int number = std::countr_zero(bytes[0]);
  const Mode& mode = kModes[number];
  Bits bits(bytes);
  bits.Take(number + 1);
  const int partition = bits.Take(mode.partition);
  const int rotation = bits.Take(mode.rotation);
  const bool swaps_indices = bits.Take(mode.index_choice) != 0;
  const std::array<End, 6> ends = TakeEnds(mode, bits);
  Indices of_color = TakeWeights(mode.index, AnchorsOf(mode.subsets, partition), bits);
  Indices of_alpha = mode.second_index == 0 ? of_color : TakeWeights(mode.second_index, 1, bits);
  if (swaps_indices) std::swap(of_color, of_alpha);

  for (size_t i = 0; i < block.size(); ++i) {
    const End* pair = &ends[2 * SubsetOf(i, mode.subsets, partition)];
    std::array<uint8_t, 4> values;
    for (size_t channel = 0; channel < 4; ++channel) {
      const int weight = channel < 3 ? of_color[i] : of_alpha[i];
      values[channel] = ((64 - weight) * pair[0][channel] + weight * pair[1][channel] + 32) >> 6;
    }
    if (rotation != 0) std::swap(values[rotation - 1], values[3]);
    block[i] = std::bit_cast<Rgba8>(values);
  }
  return block;
}

}  // namespace rasterd
