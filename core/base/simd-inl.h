// The vocabulary of the kernels. Everything here gives the same bits on every target.
#if defined(RASTERD_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_SIMD_INL_H
#undef RASTERD_SIMD_INL_H
#else
#define RASTERD_SIMD_INL_H
#endif

#include "core/base/dispatch.h"
// Highway comes after the choice of targets.
#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF;
inline constexpr hn::ScalableTag<int32_t> kI;
inline constexpr hn::ScalableTag<uint32_t> kU;
inline constexpr int kLanes = hn::MaxLanes(kF);  // 4, 8 or 16

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using FloatMask = hn::Mask<hn::ScalableTag<float>>;
using IntMask = hn::Mask<hn::ScalableTag<int32_t>>;

HWY_INLINE Floats Splat(float value) { return hn::Set(kF, value); }
HWY_INLINE Ints Splat(int32_t value) { return hn::Set(kI, value); }
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kF, from); }
HWY_INLINE Ints Load(const int32_t* from) { return hn::LoadU(kI, from); }
HWY_INLINE void Store(Floats values, float* to) { hn::StoreU(values, kF, to); }
HWY_INLINE void Store(Ints values, int32_t* to) { hn::StoreU(values, kI, to); }
HWY_INLINE Ints BitsOf(Floats values) { return hn::BitCast(kI, values); }
HWY_INLINE Floats FromBits(Ints bits) { return hn::BitCast(kF, bits); }
HWY_INLINE Floats ToFloats(Ints values) { return hn::ConvertTo(kF, values); }
HWY_INLINE FloatMask ForFloats(IntMask mask) { return hn::RebindMask(kF, mask); }
HWY_INLINE IntMask ForInts(FloatMask mask) { return hn::RebindMask(kI, mask); }
HWY_INLINE int Count(IntMask mask) { return static_cast<int>(hn::CountTrue(kI, mask)); }
HWY_INLINE bool All(IntMask mask) { return hn::AllTrue(kI, mask); }
HWY_INLINE bool None(IntMask mask) { return hn::AllFalse(kI, mask); }
HWY_INLINE IntMask NotNegative(Ints values) { return hn::Gt(values, Splat(-1)); }

// Shifts in zeros.
template <int kBits>
HWY_INLINE Ints ShiftDown(Ints values) {
  return hn::BitCast(kI, hn::ShiftRight<kBits>(hn::BitCast(kU, values)));
}

// A bit for each lane.
HWY_INLINE uint32_t BitsOfMask(IntMask mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(kI, mask, bytes.data());
  return bytes[0] | bytes[1] << 8;
}

// For each set of eight lanes, their numbers in rising order.
inline constexpr auto kChosenLanes = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (int bits = 0; bits < 256; ++bits) {
    for (int lane = 0, count = 0; lane < 8; ++lane) {
      if ((bits >> lane & 1) != 0) table[bits][count++] = lane;
    }
  }
  return table;
}();

// Writes the chosen lanes side by side, and anything at all up to a whole vector after them.
HWY_INLINE void StoreChosen(Ints values, IntMask chosen, int32_t* to) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_EMU128
  Store(hn::Compress(values, chosen), to);
#else
  // Here GCC would copy the table of Highway's Compress to the stack at each call.
  const hn::Rebind<uint8_t, hn::ScalableTag<int32_t>> bytes;
  const Ints lanes = hn::PromoteTo(kI, hn::LoadU(bytes, kChosenLanes[BitsOfMask(chosen)].data()));
  Store(hn::TableLookupLanes(values, hn::IndicesFromVec(kI, lanes)), to);
#endif
}

// Only AVX-512 has a masked store that is fast on every CPU.
HWY_INLINE void StoreWhere(Ints values, IntMask where, int32_t* to) {
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(values, where, kI, to);
#else
  Store(hn::IfThenElse(where, values, Load(to)), to);
#endif
}

// NaN becomes `low`. The targets agree on Min and Max only when the NaN is the first operand.
HWY_INLINE Floats Clamp(Floats values, float low, float high) {
  return hn::Min(hn::Max(values, Splat(low)), Splat(high));
}

// To the nearest integer, ties to even. The magnitude must be at most 2^22.
HWY_INLINE Ints RoundToInts(Floats values) {
  const Floats magic = Splat(0x1.8p23F);
  return BitsOf(values + magic) - BitsOf(magic);
}

// The power of two that brings a positive value to between 1 and 2.
HWY_INLINE Floats UnitScale(Floats values) {
  return FromBits(Splat(0x7F000000) - (BitsOf(values) & Splat(0x7F800000)));
}

// By Horner's rule, from the constant term up.
template <class... Rest>
HWY_INLINE Floats Polynomial(Floats x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat(constant);
  } else {
    return Splat(constant) + x * Polynomial(x, rest...);
  }
}

// A vector made of four values from each of address(0), address(1), ...
template <class Tag, class Address>
HWY_INLINE hn::Vec<Tag> LoadQuads(Tag tag, const Address& address, int first = 0) {
  constexpr int kQuads = hn::MaxLanes(Tag()) / 4;
  if constexpr (kQuads == 1) {
    return hn::LoadU(tag, address(first));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadQuads(half, address, first + kQuads / 2),
                       LoadQuads(half, address, first));
  }
}

template <class Tag, class Address>
HWY_INLINE void StoreQuads(hn::Vec<Tag> values, Tag tag, const Address& address, int first = 0) {
  constexpr int kQuads = hn::MaxLanes(Tag()) / 4;
  if constexpr (kQuads == 1) {
    hn::StoreU(values, tag, address(first));
  } else {
    const hn::Half<Tag> half;
    StoreQuads(hn::LowerHalf(half, values), half, address, first);
    StoreQuads(hn::UpperHalf(half, values), half, address, first + kQuads / 2);
  }
}

// The two vectors that LoadQuads makes of the first and the second four of eight values.
template <class Tag>
struct QuadPair {
  hn::Vec<Tag> first, second;
};

// Between the eights of even and odd addresses and their QuadPair, in either direction.
template <class Tag>
HWY_INLINE QuadPair<Tag> TradeQuads(Tag /*tag*/, hn::Vec<Tag> a, hn::Vec<Tag> b) {
  return {hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), a),
          hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(a))};
}

// The widest vectors are short of loads and stores, so they move eight values at a time.
template <class Tag, class Address>
HWY_INLINE QuadPair<Tag> LoadQuadPair(Tag tag, const Address& address) {
  if constexpr (hn::MaxLanes(Tag()) == 16) {
    const hn::Half<Tag> half;
    return TradeQuads(tag,
                      hn::Combine(tag, hn::LoadU(half, address(2)), hn::LoadU(half, address(0))),
                      hn::Combine(tag, hn::LoadU(half, address(3)), hn::LoadU(half, address(1))));
  } else {
    return {LoadQuads(tag, address),
            LoadQuads(
                tag, [&](int quad) __attribute__((always_inline)) { return address(quad) + 4; })};
  }
}

template <class Tag, class Address>
HWY_INLINE void StoreQuadPair(const QuadPair<Tag>& pair, Tag tag, const Address& address) {
  if constexpr (hn::MaxLanes(Tag()) == 16) {
    const hn::Half<Tag> half;
    const QuadPair<Tag> eights = TradeQuads(tag, pair.first, pair.second);
    hn::StoreU(hn::LowerHalf(half, eights.first), half, address(0));
    hn::StoreU(hn::LowerHalf(half, eights.second), half, address(1));
    hn::StoreU(hn::UpperHalf(half, eights.first), half, address(2));
    hn::StoreU(hn::UpperHalf(half, eights.second), half, address(3));
  } else {
    StoreQuads(pair.first, tag, address);
    StoreQuads(
        pair.second,
        tag, [&](int quad) __attribute__((always_inline)) { return address(quad) + 4; });
  }
}

struct Floats3 {
  Floats x, y, z;
};

struct Floats4 {
  Floats x, y, z, w;
};

// Within each group of four lanes.
HWY_INLINE Floats4 Transpose(const Floats4& in) {
  const hn::ScalableTag<uint64_t> pairs;
  const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(kF, in.x, in.y));
  const auto xy_high = hn::BitCast(pairs, hn::InterleaveUpper(kF, in.x, in.y));
  const auto zw_low = hn::BitCast(pairs, hn::InterleaveLower(kF, in.z, in.w));
  const auto zw_high = hn::BitCast(pairs, hn::InterleaveUpper(kF, in.z, in.w));
  return {hn::BitCast(kF, hn::InterleaveLower(pairs, xy_low, zw_low)),
          hn::BitCast(kF, hn::InterleaveUpper(pairs, xy_low, zw_low)),
          hn::BitCast(kF, hn::InterleaveLower(pairs, xy_high, zw_high)),
          hn::BitCast(kF, hn::InterleaveUpper(pairs, xy_high, zw_high))};
}

// Each lane gets the 16 bytes at address(lane). Faster than four gathers on every CPU we know.
template <class Address>
HWY_INLINE Floats4 LoadRows(const Address& address) {
  const auto quads = [&](int lane) HWY_ATTR __attribute__((always_inline)) {
    return LoadQuads(
        kF, [&](int quad) __attribute__((always_inline)) {
          return reinterpret_cast<const float*>(address(4 * quad + lane));
        });
  };
  return Transpose({quads(0), quads(1), quads(2), quads(3)});
}

template <class Address>
HWY_INLINE void StoreRows(const Floats4& values, const Address& address) {
  const auto quads = [&](Floats rows, int lane) HWY_ATTR __attribute__((always_inline)) {
    StoreQuads(
        rows, kF, [&](int quad) __attribute__((always_inline)) {
          return reinterpret_cast<float*>(address(4 * quad + lane));
        });
  };
  const Floats4 rows = Transpose(values);
  quads(rows.x, 0);
  quads(rows.y, 1);
  quads(rows.z, 2);
  quads(rows.w, 3);
}

struct Floats8 {
  Floats4 first, second;
};

// As LoadRows, with 32 bytes for each lane.
template <class Address>
HWY_INLINE Floats8 LoadLongRows(const Address& address) {
  const auto pair = [&](int lane) HWY_ATTR __attribute__((always_inline)) {
    return LoadQuadPair(
        kF, [&](int quad) __attribute__((always_inline)) {
          return reinterpret_cast<const float*>(address(4 * quad + lane));
        });
  };
  const auto x = pair(0);
  const auto y = pair(1);
  const auto z = pair(2);
  const auto w = pair(3);
  return {Transpose({x.first, y.first, z.first, w.first}),
          Transpose({x.second, y.second, z.second, w.second})};
}

template <class Address>
HWY_INLINE void StoreLongRows(const Floats8& values, const Address& address) {
  const auto pair = [&](Floats first, Floats second, int lane) HWY_ATTR
      __attribute__((always_inline)) {
    StoreQuadPair(
        {first, second}, kF, [&](int quad) __attribute__((always_inline)) {
          return reinterpret_cast<float*>(address(4 * quad + lane));
        });
  };
  const Floats4 first = Transpose(values.first);
  const Floats4 second = Transpose(values.second);
  pair(first.x, second.x, 0);
  pair(first.y, second.y, 1);
  pair(first.z, second.z, 2);
  pair(first.w, second.w, 3);
}

HWY_INLINE Floats3 Xyz(const Floats4& v) { return {v.x, v.y, v.z}; }
HWY_INLINE Floats3 operator+(const Floats3& a, const Floats3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Floats3 operator-(const Floats3& a, const Floats3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Floats3 operator*(const Floats3& a, const Floats3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
HWY_INLINE Floats3 operator*(const Floats3& a, Floats s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Floats Dot(const Floats3& a, const Floats3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Floats3 Cross(const Floats3& a, const Floats3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE FloatMask Equal(const Floats3& a, const Floats3& b) {
  return hn::And(a.x == b.x, hn::And(a.y == b.y, a.z == b.z));
}
HWY_INLINE Floats3 Select(FloatMask mask, const Floats3& yes, const Floats3& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}
// The zero vector stays zero.
HWY_INLINE Floats3 Normalize(const Floats3& v) {
  return v * (Splat(1.0F) / hn::Sqrt(hn::Max(Dot(v, v), Splat(1e-36F))));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
