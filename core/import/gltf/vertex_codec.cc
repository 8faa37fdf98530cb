// Appendix A of KHR_meshopt_compression. Debian's meshoptimizer knows only version 0.
#include "core/import/gltf/vertex_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/error.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/import/gltf/vertex_codec.cc"
#include <hwy/foreach_target.h>

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr size_t kGroup = 16;         // deltas
constexpr size_t kMostInBlock = 256;  // elements
constexpr size_t kChannel = 4;        // bytes of an element

constexpr hn::Full128<uint8_t> kBytes;
constexpr hn::Full128<uint16_t> kHalves;
constexpr hn::Full128<uint32_t> kWords;
using ByteVector = hn::Vec<hn::Full128<uint8_t>>;
using WordVector = hn::Vec<hn::Full128<uint32_t>>;
using Group = std::array<uint8_t, kGroup>;
// One byte's deltas, for each element of a block.
using Plane = std::array<uint8_t, kMostInBlock>;

// A group is a field of some bits for each delta, and then a whole byte for each field that is all
// ones. Tables stand in for a branch on the width, which could not be predicted.
struct alignas(64) Packing {
  Group sources{};  // the byte that holds each field
  Group masks{};    // its bits in that byte
  Group escapes{};  // what those are if the delta follows
  Group values{};   // of a field, by the nibble that it lies in
  size_t size = 0;  // with no escapes
  // To count the escapes in a word of fields.
  int first_shift = 0, second_shift = 0;
  uint64_t lowest_bits = 0;
};

constexpr Packing PackingOf(int bits) {
  Packing packing{
      .size = 2 * static_cast<size_t>(bits), .first_shift = bits > 1, .second_shift = bits / 4 * 2};
  if (bits == 0) packing.escapes.fill(1);
  // Plain bytes are all escapes, with no fields before them.
  if (bits == 0 || bits == 8) return packing;
  for (int i = 0; i < static_cast<int>(kGroup); ++i) {
    const int shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
    packing.sources[i] = i * bits / 8;
    packing.masks[i] = packing.escapes[i] = ((1 << bits) - 1) << shift;
    packing.values[i] = bits == 2 ? (i | i >> 2) & 3 : i;
    packing.lowest_bits |= uint64_t{1} << i * bits;
  }
  return packing;
}

// By a group's two header bits.
using Packings = std::array<Packing, 4>;
constexpr Packings kOfVersion0 = {PackingOf(0), PackingOf(2), PackingOf(4), PackingOf(8)};
constexpr std::array<Packings, 2> kOfVersion1 = {
    {{PackingOf(0), PackingOf(1), PackingOf(2), PackingOf(4)},
     {PackingOf(1), PackingOf(2), PackingOf(4), PackingOf(8)}}};

HWY_INLINE ByteVector LoadGroup(const Group& group) { return hn::LoadU(kBytes, group.data()); }

// Reads up to 24 bytes, and returns how many belong to the group.
HWY_INLINE size_t UnpackGroup(const uint8_t* at, const Packing& packing, uint8_t* out) {
  const ByteVector fields =
      hn::And(hn::TableLookupBytes(hn::LoadU(kBytes, at), LoadGroup(packing.sources)),
              LoadGroup(packing.masks));
  const auto escaped = fields == LoadGroup(packing.escapes);
  const ByteVector nibbles =
      hn::And(hn::Or(fields, hn::ShiftRight<4>(fields)), hn::Set(kBytes, 15));
  // The escapes before each delta.
  ByteVector ranks = hn::ShiftLeftBytes<1>(kBytes, hn::IfThenElseZero(escaped, hn::Set(kBytes, 1)));
  ranks = ranks + hn::ShiftLeftBytes<1>(kBytes, ranks);
  ranks = ranks + hn::ShiftLeftBytes<2>(kBytes, ranks);
  ranks = ranks + hn::ShiftLeftBytes<4>(kBytes, ranks);
  ranks = ranks + hn::ShiftLeftBytes<8>(kBytes, ranks);
  const ByteVector whole = hn::LoadU(kBytes, at + packing.size % kGroup);
  hn::StoreU(hn::IfThenElse(escaped, hn::TableLookupBytes(whole, ranks),
                            hn::TableLookupBytes(LoadGroup(packing.values), nibbles)),
             kBytes, out);

  // The next group waits for this count, which is quicker outside the vector.
  uint64_t ones = 0;
  std::memcpy(&ones, at, sizeof ones);
  ones &= ones >> packing.first_shift;
  ones &= ones >> packing.second_shift;
  return packing.size + std::popcount(ones & packing.lowest_bits);
}

// From the deltas of a channel in four elements, and its value before them in each word.
template <class Tag, class Add>
HWY_INLINE WordVector Accumulate(Tag tag, hn::Vec<Tag> deltas, WordVector before, const Add& add) {
  deltas = add(deltas, hn::ShiftLeftBytes<4>(tag, deltas));
  deltas = add(deltas, hn::ShiftLeftBytes<8>(tag, deltas));
  return hn::BitCast(kWords, add(deltas, hn::BitCast(tag, before)));
}

template <class Tag>
HWY_INLINE WordVector AddZigzags(Tag tag, WordVector codes, WordVector before) {
  const hn::Vec<Tag> lanes = hn::BitCast(tag, codes);
  const hn::Vec<Tag> signs = hn::Zero(tag) - hn::And(lanes, hn::Set(tag, 1));
  return Accumulate(tag, hn::Xor(hn::ShiftRight<1>(lanes), signs), before,
                    [](hn::Vec<Tag> a, hn::Vec<Tag> b) HWY_ATTR { return a + b; });
}

HWY_INLINE WordVector AddRotated(int rotation, WordVector codes, WordVector before) {
  const WordVector deltas =
      hn::Or(hn::ShiftRightSame(codes, rotation), hn::ShiftLeftSame(codes, (32 - rotation) % 32));
  return Accumulate(kWords, deltas, before,
                    [](WordVector a, WordVector b) HWY_ATTR { return hn::Xor(a, b); });
}

class Decoder {
 public:
  // At least 24 bytes can be read after `blocks`.
  Decoder(ByteView blocks, size_t stride, bool has_controls)
      : at_(blocks.data()),
        end_(at_ + blocks.size()),
        stride_(stride),
        has_controls_(has_controls) {}

  [[nodiscard]] bool IsAtEnd() const { return at_ == end_; }

  // `modes` has one for each channel, or is null. `before` is the element before the block.
  bool ReadBlock(const uint8_t* modes, const uint8_t* before, size_t count, uint8_t* out) {
    const uint8_t* controls = at_;
    if (has_controls_ && !Skip(stride_ / kChannel)) return false;
    for (size_t channel = 0; channel < stride_ / kChannel; ++channel) {
      for (size_t byte = 0; byte < kChannel; ++byte) {
        const int control = has_controls_ ? controls[channel] >> 2 * byte & 3 : 0;
        if (!ReadPlane(control, count, planes_[byte])) return false;
      }
      const int mode = modes != nullptr ? modes[channel] : 0;
      const auto write = [&](const auto& add) HWY_ATTR {
        WriteChannel(add, before + channel * kChannel, count, out + channel * kChannel);
      };
      if (mode == 0) {
        write([](WordVector a, WordVector b) HWY_ATTR { return AddZigzags(kBytes, a, b); });
      } else if (mode == 1) {
        write([](WordVector a, WordVector b) HWY_ATTR { return AddZigzags(kHalves, a, b); });
      } else if (mode % 16 == 2) {
        write([=](WordVector a, WordVector b) HWY_ATTR { return AddRotated(mode / 16, a, b); });
      } else {
        return false;
      }
    }
    return true;
  }

 private:
  bool Skip(size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) return false;
    at_ += size;
    return true;
  }

  bool ReadPlane(int control, size_t count, Plane& out) {
    constexpr int kZeros = 2;
    constexpr int kPlainBytes = 3;
    if (control == kZeros) {
      out.fill(0);
      return true;
    }
    const uint8_t* start = at_;
    const size_t groups = (count + kGroup - 1) / kGroup;
    if (!Skip(control == kPlainBytes ? count : (groups + 3) / 4)) return false;
    if (control == kPlainBytes) {
      std::memcpy(out.data(), start, count);
      return true;
    }
    const Packings& packings = has_controls_ ? kOfVersion1[control] : kOfVersion0;
    uint32_t header = 0;
    std::memcpy(&header, start, sizeof header);
    if (header == 0 && packings[0].size == 0) return ReadPlane(kZeros, count, out);
    // Copies, since the compiler must take any store of bytes to change the members.
    const uint8_t* at = at_;
    const uint8_t* end = end_;
    for (size_t group = 0; group < groups; ++group, header >>= 2) {
      at += UnpackGroup(at, packings[header & 3], &out[group * kGroup]);
      if (at > end) return false;
    }
    at_ = at;
    return true;
  }

  template <class Add>
  HWY_INLINE void WriteChannel(const Add& add, const uint8_t* before, size_t count, uint8_t* out) {
    uint32_t start = 0;
    std::memcpy(&start, before, sizeof start);
    WordVector last = hn::Set(kWords, start);
    std::array<uint32_t, kMostInBlock> values;
    for (size_t i = 0; i < count; i += kGroup) {
      const auto plane = [&](int byte) HWY_ATTR { return hn::LoadU(kBytes, &planes_[byte][i]); };
      const auto put = [&](auto codes, size_t first) HWY_ATTR {
        const WordVector four = add(hn::BitCast(kWords, codes), last);
        hn::StoreU(four, kWords, &values[first]);
        last = hn::Broadcast<3>(four);
      };
      const auto put_eight = [&](ByteVector low, ByteVector high, size_t first) HWY_ATTR {
        const auto a = hn::BitCast(kHalves, low);
        const auto b = hn::BitCast(kHalves, high);
        put(hn::InterleaveLower(kHalves, a, b), first);
        put(hn::InterleaveUpper(kHalves, a, b), first + 4);
      };
      put_eight(hn::InterleaveLower(kBytes, plane(0), plane(1)),
                hn::InterleaveLower(kBytes, plane(2), plane(3)), i);
      put_eight(hn::InterleaveUpper(kBytes, plane(0), plane(1)),
                hn::InterleaveUpper(kBytes, plane(2), plane(3)), i + 8);
    }
    const size_t stride = stride_;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) std::memcpy(out + i * stride, &values[i], kChannel);
  }

  const uint8_t* at_;
  const uint8_t* end_;
  size_t stride_;
  bool has_controls_;
  alignas(64) std::array<Plane, kChannel> planes_{};
};

}  // namespace

bool DecodeVertices(ByteView packed, size_t stride, std::span<uint8_t> out) {
  if (packed.empty() || (packed[0] != 0xA0 && packed[0] != 0xA1)) return false;
  const bool version_1 = packed[0] == 0xA1;
  const size_t tail = version_1 ? stride + stride / kChannel : stride;
  const size_t padded_tail = std::max<size_t>(tail, version_1 ? 24 : 32);
  if (packed.size() <= padded_tail) return false;
  const uint8_t* before = packed.last(tail).data();
  const uint8_t* modes = version_1 ? before + stride : nullptr;
  Decoder decoder(packed.subspan(1, packed.size() - 1 - padded_tail), stride, version_1);
  const size_t in_block = std::min(8192 / stride / kGroup * kGroup, kMostInBlock);
  while (!out.empty()) {
    ThrowIfStopped();
    const size_t count = std::min(in_block, out.size() / stride);
    if (!decoder.ReadBlock(modes, before, count, out.data())) return false;
    before = &out[(count - 1) * stride];
    out = out.subspan(count * stride);
  }
  return decoder.IsAtEnd();
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd::gltf {

bool DecodeVertices(ByteView packed, size_t stride, std::span<uint8_t> out) {
  return RASTERD_DISPATCH(DecodeVertices)(packed, stride, out);
}

}  // namespace rasterd::gltf
#endif
