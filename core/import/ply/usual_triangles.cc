#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/base/stopping.h"
#include "core/import/pieces.h"
#include "core/import/ply/body.h"
#include "core/import/scanner.h"

// The faces of most large files, which can be read in parallel with no pass to find them first.
namespace rasterd {
namespace {

// A length of one byte, and three indices of four.
constexpr size_t kRecordBytes = 13;

std::optional<Buffer<uint32_t>> ReadBinary(const ModelFile& file, std::string_view records,
                                           size_t vertex_count) {
  constexpr size_t kGrain = 1 << 14;
  Buffer<uint32_t> indices(records.size() / kRecordBytes * 3);
  std::atomic<bool> usual = true;
  ParallelRanges(records.size() / kRecordBytes, kGrain, [&](size_t begin, size_t end) {
    if (!usual) return;
    const std::string_view part =
        records.substr(begin * kRecordBytes, (end - begin) * kRecordBytes);
    uint32_t* out = &indices[3 * begin];
    uint32_t largest = 0;
    int other_lengths = 0;
    for (size_t at = 0; at < part.size(); at += kRecordBytes, out += 3) {
      other_lengths |= part[at] ^ 3;
      std::memcpy(out, &part[at + 1], kRecordBytes - 1);
      largest = std::max(largest, std::max(out[0], std::max(out[1], out[2])));
    }
    if (other_lengths != 0 || largest >= std::min<size_t>(vertex_count, INT32_MAX)) usual = false;
    file.bytes.EvictIfLarge(AsBytes(part));
  });
  if (!usual) return std::nullopt;
  return indices;
}

struct Lines {
  bool Read(std::string_view text, size_t vertex_count) {
    constexpr size_t kShortestLine = 7;
    indices.resize(text.size() / kShortestLine * 3 + 3);
    uint32_t* out = indices.data();
    Scanner scanner(text);
    StopCheck check;
    for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
      check.Step();
      if (!scanner.Take('3')) return false;
      for (int corner = 0; corner < 3; ++corner) {
        int64_t index = 0;
        if (!scanner.Take(' ') || !scanner.ReadInteger(index)) return false;
        if (static_cast<uint64_t>(index) >= vertex_count) return false;
        *out++ = static_cast<uint32_t>(index);
      }
      scanner.Take(' ');
      if (!IsLineEnd(scanner.Peek())) return false;
    }
    indices.resize(out - indices.data());
    return true;
  }

  Buffer<uint32_t> indices;
};

std::optional<Buffer<uint32_t>> ReadText(const ModelFile& file, std::string_view text,
                                         size_t vertex_count) {
  const auto texts = SplitText(text, [&](size_t from) { return text.find('\n', from); });
  std::vector<Lines> pieces(texts.size());
  std::atomic<bool> usual = true;
  ParallelFor(pieces.size(), [&](size_t i) {
    if (usual && !pieces[i].Read(texts[i], vertex_count)) usual = false;
    file.bytes.EvictIfLarge(AsBytes(texts[i]));
  });
  if (!usual) return std::nullopt;
  return Join(pieces, &Lines::indices);
}

}  // namespace

std::optional<Buffer<uint32_t>> PlyBody::TakeUsualTriangles(const PlyElement& element,
                                                            size_t vertex_count) {
  if (element.properties.size() != 1) return std::nullopt;
  const PlyProperty& list = element.properties[0];
  std::string_view records = rest_;
  std::optional<Buffer<uint32_t>> indices;
  if (IsText()) {
    indices = ReadText(file_, records, vertex_count);
  } else if (encoding_ == PlyEncoding::kLittleEndian && list.count_type == PlyType::kUint8 &&
             (list.type == PlyType::kInt32 || list.type == PlyType::kUint32)) {
    records = rest_.substr(0, std::min(element.count, rest_.size()) * kRecordBytes);
    indices = ReadBinary(file_, records, vertex_count);
  }
  if (!indices || indices->size() / 3 != element.count) return std::nullopt;
  rest_.remove_prefix(records.size());
  return indices;
}

}  // namespace rasterd
