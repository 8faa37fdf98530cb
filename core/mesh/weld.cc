#include "core/mesh/weld.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stopping.h"

// Most repeats of a key lie close together. So each chunk first drops those in parallel, through a
// table that stays in cache, and one thread merges the rest.
namespace rasterd {
namespace {

constexpr size_t kChunkKeys = size_t{3} * 4096;
// Chunks that are held at once.
constexpr size_t kWaveChunks = 256;
constexpr int kRecentBits = 13;

struct KeyBits {
  uint64_t low;
  uint32_t high;

  template <class Key>
  explicit KeyBits(const Key& key) {
    static_assert(sizeof(Key) == sizeof(low) + sizeof(high));
    std::memcpy(&low, &key, sizeof(low));
    std::memcpy(&high, reinterpret_cast<const char*>(&key) + sizeof(low), sizeof(high));
  }
  bool operator==(KeyBits other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

  [[nodiscard]] uint32_t Hash(int bits) const {
    const uint64_t mixed = low * 0x9E3779B97F4A7C15;
    return ((mixed ^ (mixed >> 32) ^ high) * 0xD6E8FEB86659FD93) >> (64 - bits);
  }
};

// Moves the keys that were not seen lately to the front, and returns how many they are.
template <class Key>
size_t DropRecentRepeats(std::span<Key> keys, uint32_t* ids) {
  static_assert(kChunkKeys <= UINT16_MAX);
  std::array<uint16_t, size_t{1} << kRecentBits> recent{};
  uint32_t kept = 1;
  for (size_t i = 0; i < keys.size(); ++i) {
    const KeyBits bits(keys[i]);
    uint16_t& slot = recent[bits.Hash(kRecentBits)];
    if (!(KeyBits(keys[slot]) == bits)) {
      keys[kept] = keys[i];
      slot = static_cast<uint16_t>(kept++);
    }
    ids[i] = slot;
  }
  return kept;
}

// Numbers keys in the order in which they come, with linear probing. The bits of a slot that its
// number does not need hold more of the hash, so that few probes have to fetch a key.
template <class Key>
class KeyTable {
 public:
  explicit KeyTable(Buffer<Key>& keys) : keys_(keys) {}

  void MakeRoomFor(size_t more) {
    const size_t needed = 2 * (keys_.size() + more);
    if (needed <= slots_.size()) return;
    slots_ = Buffer<uint32_t>();
    slots_.resize(std::bit_ceil(needed));
    ForEachStretch(slots_.size(), [&](size_t begin, size_t end) {
      std::fill_n(&slots_[begin], end - begin, kFree);
    });
    ForEachKey(keys_, [](size_t i, uint32_t /*number*/) { return static_cast<uint32_t>(i); });
  }

  void Add(std::span<const Key> keys, uint32_t* ids) {
    if (keys_.size() + keys.size() > keys_.capacity()) GrowKeys(keys.size());
    ForEachKey(keys, [&](size_t i, uint32_t number) {
      if (number != kFree) return ids[i] = number;
      keys_.push_back(keys[i]);
      return ids[i] = static_cast<uint32_t>(keys_.size() - 1);
    });
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  // As push_back would, but it can be stopped.
  void GrowKeys(size_t more) {
    Buffer<Key> grown;
    grown.reserve(std::max(2 * keys_.size(), keys_.size() + more));
    ForEachIndex(keys_.size(), [&](size_t i) { grown.push_back(keys_[i]); });
    keys_ = std::move(grown);
  }

  // Calls visit(i, number) with each key's number, or kFree, and keeps the one that it returns.
  template <class Visit>
  void ForEachKey(std::span<const Key> keys, const Visit& visit) {
    constexpr size_t kBatch = 64;
    const auto mask = static_cast<uint32_t>(slots_.size() - 1);
    std::array<uint32_t, kBatch> hashes;
    StopCheck check;
    for (size_t first = 0; first < keys.size(); first += kBatch) {
      check.Step();
      const size_t count = std::min(kBatch, keys.size() - first);
      for (size_t i = 0; i < count; ++i) {
        hashes[i] = KeyBits(keys[first + i]).Hash(32);
        __builtin_prefetch(&slots_[hashes[i] & mask]);
      }
      for (size_t i = 0; i < count; ++i) {
        const uint32_t mark = hashes[i] & ~mask;
        const auto holds_key = [&](uint32_t slot) {
          return (slot & ~mask) == mark && KeyBits(keys_[slot & mask]) == KeyBits(keys[first + i]);
        };
        uint32_t place = hashes[i] & mask;
        while (slots_[place] != kFree && !holds_key(slots_[place])) {
          check.Step();  // keys can be chosen to collide
          place = (place + 1) & mask;
        }
        const uint32_t slot = slots_[place];
        slots_[place] = mark | visit(first + i, slot == kFree ? kFree : slot & mask);
      }
    }
  }

  Buffer<Key>& keys_;
  Buffer<uint32_t> slots_;
};

template <class Key>
struct Chunk {
  std::span<uint32_t> ids;
  std::vector<Key> kept;
  std::vector<uint32_t> kept_ids;
};

}  // namespace

template <class Key>
Welded<Key> Weld(size_t count, const KeySource<Key>& source) {
  Welded<Key> welded;
  welded.ids.resize(count);
  KeyTable<Key> table(welded.keys);
  std::vector<Buffer<Key>> scratch(WorkerCount());
  std::vector<Chunk<Key>> chunks;
  size_t expected = 0;  // new keys, if they go on coming as in the last wave
  for (size_t start = 0; start < count; start += kWaveChunks * kChunkKeys) {
    chunks.resize(std::min(kWaveChunks, (count - start + kChunkKeys - 1) / kChunkKeys));
    ParallelForWorkers(chunks.size(), [&](size_t index, size_t worker) {
      const size_t first = start + index * kChunkKeys;
      Buffer<Key>& keys = scratch[worker];
      keys.resize(std::min(kChunkKeys, count - first));
      source(first, keys);
      Chunk<Key>& chunk = chunks[index];
      chunk.ids = std::span(welded.ids).subspan(first, keys.size());
      chunk.kept.assign(keys.data(), keys.data() + DropRecentRepeats<Key>(keys, chunk.ids.data()));
      chunk.kept_ids.resize(chunk.kept.size());
    });
    size_t kept = 0;
    for (const Chunk<Key>& chunk : chunks) kept += chunk.kept.size();
    if (start == 0) welded.keys.reserve(kept * (count / (kWaveChunks * kChunkKeys) + 1));
    const size_t known = welded.keys.size();
    table.MakeRoomFor(std::max(kept, expected));
    for (Chunk<Key>& chunk : chunks) {
      ThrowIfStopped();
      table.Add(chunk.kept, chunk.kept_ids.data());
    }
    const size_t rest = count - std::min(count, start + kWaveChunks * kChunkKeys);
    expected = (welded.keys.size() - known) * rest / (kWaveChunks * kChunkKeys);
    ParallelFor(chunks.size(), [&](size_t index) {
      const uint32_t* kept_ids = chunks[index].kept_ids.data();
      for (uint32_t& id : chunks[index].ids) id = kept_ids[id];
    });
  }
  return welded;
}

template Welded<Vec3f> Weld(size_t, const KeySource<Vec3f>&);
template Welded<IndexTriple> Weld(size_t, const KeySource<IndexTriple>&);

Welded<Vec3f> WeldPositions(std::span<const Vec3f> positions) {
  return Weld<Vec3f>(positions.size(), [&](size_t first, std::span<Vec3f> keys) {
    std::ranges::transform(positions.subspan(first, keys.size()), keys.begin(), WeldKeyOf);
  });
}

}  // namespace rasterd
