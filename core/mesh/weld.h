#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "core/base/buffer.h"
#include "core/math/vector.h"

namespace rasterd {

using IndexTriple = std::array<uint32_t, 3>;

template <class Key>
struct Welded {
  Buffer<Key> keys;      // each once, in order of first use
  Buffer<uint32_t> ids;  // for each input, its place in `keys`
};

// Writes the inputs from number `first` on. Called from several threads, for rising ranges that
// start at multiples of three.
template <class Key>
using KeySource = std::function<void(size_t first, std::span<Key> keys)>;

// Merges the inputs whose bytes are equal. The key is a Vec3f or an IndexTriple.
template <class Key>
Welded<Key> Weld(size_t count, const KeySource<Key>& source);

// Turns -0 into 0, so that equal positions have equal bytes.
inline Vec3f WeldKeyOf(Vec3f position) { return position + Vec3f{0, 0, 0}; }

Welded<Vec3f> WeldPositions(std::span<const Vec3f> positions);

}  // namespace rasterd
