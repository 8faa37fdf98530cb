#include "server/http/zip_writer.h"

#include <libdeflate.h>

#include <algorithm>
#include <initializer_list>

#include "core/base/error.h"
#include "server/system/shared_bytes.h"

// The layout is that of PKWARE's APPNOTE.TXT, section 4.3.
namespace rasterd {
namespace {

constexpr uint64_t kMost16 = 0xFFFF;
constexpr uint64_t kMost32 = 0xFFFFFFFF;
constexpr uint64_t kPlainVersion = 20;
constexpr uint64_t kZip64Version = 45;
constexpr uint64_t kMadeOnUnix = 0x300 | kZip64Version;
constexpr uint64_t kNameIsUtf8 = 0x800;
constexpr uint64_t kFirstDay = 0x21;  // 1980-01-01
constexpr uint64_t kReadableFile = uint64_t{0100644} << 16;

struct Field {
  int bytes;
  uint64_t value;
};

std::string LittleEndian(std::initializer_list<Field> fields) {
  std::string text;
  for (const Field& field : fields) {
    for (int i = 0; i < field.bytes; ++i) text += static_cast<char>(field.value >> (8 * i));
  }
  return text;
}

}  // namespace

void ZipWriter::AddJoined(const std::string& name, std::span<const SharedBytes> parts) {
  if (name.size() > kMost16) {
    throw Error(ErrorKind::kTooLarge, "name_too_long", "A file's name may have 65535 bytes.");
  }
  uint32_t crc = 0;
  for (const SharedBytes& part : parts) {
    ForEachPiece(part,
                 [&](ByteView piece) { crc = libdeflate_crc32(crc, piece.data(), piece.size()); });
  }
  const uint64_t size = TotalSize(parts);
  const bool wide = std::max(size, offset_) >= kMost32;
  const uint64_t short_size = wide ? kMost32 : size;
  const std::string common = LittleEndian({{2, wide ? kZip64Version : kPlainVersion},
                                           {2, kNameIsUtf8},
                                           {4, 0},  // stored, at midnight
                                           {2, kFirstDay},
                                           {4, crc},
                                           {4, short_size},
                                           {4, short_size},
                                           {2, name.size()}});
  const std::string sizes = wide ? LittleEndian({{2, 1}, {2, 16}, {8, size}, {8, size}}) : "";
  const std::string sizes_and_offset =
      wide ? LittleEndian({{2, 1}, {2, 24}, {8, size}, {8, size}, {8, offset_}}) : "";

  directory_ += "PK\1\2" + LittleEndian({{2, kMadeOnUnix}}) + common +
                LittleEndian({{2, sizes_and_offset.size()},
                              {6, 0},  // no comment, on the first disk, binary
                              {4, kReadableFile},
                              {4, wide ? kMost32 : offset_}}) +
                name + sizes_and_offset;
  const SharedBytes header =
      OwnText("PK\3\4" + common + LittleEndian({{2, sizes.size()}}) + name + sizes);
  pieces_.push_back(header);
  pieces_.insert(pieces_.end(), parts.begin(), parts.end());
  offset_ += header.view.size() + size;
  ++entries_;
}

void ZipWriter::Finish() {
  const uint64_t size = directory_.size();
  if (entries_ >= kMost16 || std::max(size, offset_) >= kMost32) {
    directory_ += "PK\6\6" + LittleEndian({{8, 44},  // the bytes that follow
                                           {2, kMadeOnUnix},
                                           {2, kZip64Version},
                                           {8, 0},
                                           {8, entries_},
                                           {8, entries_},
                                           {8, size},
                                           {8, offset_}});
    directory_ += "PK\6\7" + LittleEndian({{4, 0}, {8, offset_ + size}, {4, 1}});
  }
  const uint64_t entries = std::min(entries_, kMost16);
  directory_ += "PK\5\6" + LittleEndian({{4, 0},
                                         {2, entries},
                                         {2, entries},
                                         {4, std::min(size, kMost32)},
                                         {4, std::min(offset_, kMost32)},
                                         {2, 0}});
  pieces_.push_back(OwnText(std::exchange(directory_, {})));
}

}  // namespace rasterd
