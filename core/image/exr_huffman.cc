// tinyexr's decoder passes over damage, and may search 65,537 codes for each value without a stop.
#include "core/image/exr_huffman.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/stopping.h"
#include "core/image/exr_cursor.h"

namespace rasterd {
namespace {

// What one load holds. A longer code would take a block of 10^11 values.
constexpr int kLongestCode = 56;

[[noreturn]] void ThrowBadCodes() { ThrowDamagedExr("bad PIZ data"); }

// From the highest bit of each byte.
class Bits {
 public:
  explicit Bits(ByteView bytes) : bytes_(bytes) {}

  // The next kLongestCode or more, at the top. Past the end they are zeros.
  [[nodiscard]] uint64_t Peek() const {
    const ByteView rest = bytes_.subspan(position_ / 8);
    const uint64_t word = rest.size() >= 8 ? LoadLittleEndian<uint64_t>(rest.data())
                                           : LoadLittleEndian<uint64_t>(rest.data(), rest.size());
    return __builtin_bswap64(word) << (position_ % 8);
  }

  uint64_t Take(int count) {
    const uint64_t bits = Peek() >> (64 - count);
    Skip(count);
    return bits;
  }

  void Skip(size_t count) {
    position_ += count;
    if (position_ > 8 * bytes_.size()) ThrowBadCodes();
  }

  void SkipToByte() { Skip((8 - position_ % 8) % 8); }

 private:
  ByteView bytes_;
  size_t position_ = 0;
};

// A canonical code, in which longer codes have lower numbers.
class Codes {
 public:
  // Reads the length of each symbol's code.
  Codes(Bits& bits, uint32_t first_symbol, uint32_t last_symbol) {
    constexpr uint64_t kShortGap = 59;  // and up: two to five symbols have no code
    constexpr uint64_t kLongGap = 63;   // a byte follows: six or more have none
    for (uint64_t symbol = first_symbol; symbol <= last_symbol;) {
      const uint64_t length = bits.Take(6);
      if (length >= kShortGap) {
        symbol += length == kLongGap ? bits.Take(8) + 6 : length - kShortGap + 2;
        continue;
      }
      if (length > kLongestCode) ThrowBadCodes();
      if (length > 0) symbols_[length].push_back(symbol);
      ++symbol;
    }
    bits.SkipToByte();

    for (int length = kLongestCode; length > 1; --length) {
      lowest_[length - 1] = (lowest_[length] + symbols_[length].size()) / 2;
    }
    int length = 1;
    for (size_t prefix = shortest_.size(); prefix-- > 0;) {
      length = LengthOf(prefix << (64 - kPrefixBits) | ~uint64_t{0} >> kPrefixBits, length);
      shortest_[prefix] = length;
    }
  }

  uint32_t TakeSymbol(Bits& bits) const {
    const uint64_t next = bits.Peek();
    const int length = LengthOf(next, shortest_[next >> (64 - kPrefixBits)]);
    const uint64_t place = (next >> (64 - length)) - lowest_[length];
    if (place >= symbols_[length].size()) ThrowBadCodes();
    bits.Skip(length);
    return symbols_[length][place];
  }

 private:
  static constexpr int kPrefixBits = 12;

  // The longest length has the lowest code 0, which ends the search.
  [[nodiscard]] int LengthOf(uint64_t next, int at_least) const {
    int length = at_least;
    while (next >> (64 - length) < lowest_[length]) ++length;
    return length;
  }

  // By length.
  std::array<std::vector<uint32_t>, kLongestCode + 1> symbols_;
  std::array<uint64_t, kLongestCode + 1> lowest_{};
  // The least length of a code that starts with these bits.
  std::array<uint8_t, 1 << kPrefixBits> shortest_{};
};

}  // namespace

void DecodeExrHuffman(ByteView stream, std::span<uint16_t> values) {
  ExrCursor cursor = {stream};
  const auto first_symbol = cursor.Read<uint32_t>();
  const auto repeat = cursor.Read<uint32_t>();  // the last symbol; a count follows its code
  cursor.Take(12);                              // two lengths, which the data implies, and a spare
  if (repeat > 1 << 16) ThrowBadCodes();
  Bits bits(cursor.rest);
  const Codes codes(bits, first_symbol, repeat);
  StopCheck check;
  for (size_t filled = 0; filled < values.size();) {
    check.Step();
    if (const uint32_t symbol = codes.TakeSymbol(bits); symbol != repeat) {
      values[filled++] = symbol;
      continue;
    }
    const size_t count = bits.Take(8);
    if (filled == 0 || count > values.size() - filled) ThrowBadCodes();
    std::ranges::fill(values.subspan(filled, count), values[filled - 1]);
    filled += count;
  }
}

}  // namespace rasterd
