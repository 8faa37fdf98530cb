#pragma once
#include <cstdint>
#include <string_view>

namespace rasterd {

// The most of something that one model may have.
struct ImportLimit {
  uint64_t most;
  std::string_view counted;
};

inline constexpr ImportLimit kModelFileBytes = {uint64_t{4} << 30, "bytes"};
// Triangles, lines and points, with every instance counted. Three times this fits 31 bits.
inline constexpr ImportLimit kModelPrimitives = {200'000'000, "triangles, lines and points"};
inline constexpr ImportLimit kModelVertices = {600'000'000, "vertices"};
// Nodes, once every shared subtree is written out.
inline constexpr ImportLimit kModelInstances = {2'000'000, "instances"};
inline constexpr ImportLimit kModelNesting = {1'000, "levels of nesting"};
inline constexpr ImportLimit kSkinJoints = {65'536, "joints in one skin"};
inline constexpr ImportLimit kArchiveEntries = {200'000, "files in its archive"};
// All that is read from one archive, or from compressed buffers.
inline constexpr ImportLimit kExpandedBytes = {uint64_t{4} << 30, "bytes once unpacked"};

// Throws an Error of kind kTooLarge if `count` is past the limit.
void CheckLimit(uint64_t count, const ImportLimit& limit);
// Likewise if `bytes` is past kExpandedBytes, or past both 64 MiB and `most_times` what it comes
// from: so a small file cannot take much memory.
void CheckExpansion(uint64_t bytes, uint64_t packed_bytes, uint64_t most_times);

}  // namespace rasterd
