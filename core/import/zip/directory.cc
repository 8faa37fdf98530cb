#include "core/import/zip/directory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <string_view>

#include "core/image/inflate.h"
#include "core/import/bad_model.h"
#include "core/import/file_names.h"
#include "core/import/limits.h"

namespace rasterd {
namespace {

static_assert(std::endian::native == std::endian::little);

// These two give what is there, and so never read out of bounds.
ByteView Slice(ByteView bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  bytes = bytes.subspan(std::min<uint64_t>(offset, bytes.size()));
  return bytes.first(std::min<uint64_t>(size, bytes.size()));
}

template <class Number>
Number NumberAt(ByteView bytes, uint64_t offset) {
  Number number = 0;
  const ByteView field = Slice(bytes, offset, sizeof number);
  if (field.size() == sizeof number) std::memcpy(&number, field.data(), sizeof number);
  return number;
}

ByteView ExtraField(ByteView extras, uint16_t id) {
  while (!extras.empty()) {
    const size_t size = NumberAt<uint16_t>(extras, 2);
    if (NumberAt<uint16_t>(extras, 0) == id) return Slice(extras, 4, size);
    extras = Slice(extras, 4 + size);
  }
  return {};
}

// The code page of old archives, and of those that Windows makes.
std::string FromCp437(ByteView text) {
  constexpr std::u16string_view kUpperHalf =
      u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
      u"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
      u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
      u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00A0";
  std::string utf8;
  for (const uint8_t byte : text) {
    const unsigned code = byte < 128 ? byte : kUpperHalf[byte - 128];
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
    utf8 += static_cast<char>((tail == 0 ? 0 : 0xFF80 >> tail) | code >> 6 * tail);
    for (int i = tail; i-- > 0;) utf8 += static_cast<char>(0x80 | (code >> 6 * i & 63));
  }
  return utf8;
}

// Many programs write UTF-8 without the flag that says so.
std::string NameOf(ByteView name, ByteView extras) {
  constexpr uint16_t kUnicodePath = 0x7075;  // a version, the CRC of the plain name, and UTF-8
  const ByteView unicode = ExtraField(extras, kUnicodePath);
  if (NumberAt<uint8_t>(unicode, 0) == 1 && NumberAt<uint32_t>(unicode, 1) == Crc32(name) &&
      unicode.size() > 5) {
    name = Slice(unicode, 5);
  }
  name = Slice(name, 0, AsText(name).find('\0'));
  return IsUtf8(AsText(name)) ? std::string(AsText(name)) : FromCp437(name);
}

// Takes one record off `records`; nothing if it is damaged.
std::optional<ZipEntry> TakeEntry(ByteView& records) {
  constexpr size_t kFixedSize = 46;
  const size_t name_size = NumberAt<uint16_t>(records, 28);
  const size_t extras_size = NumberAt<uint16_t>(records, 30);
  const size_t size = kFixedSize + name_size + extras_size + NumberAt<uint16_t>(records, 32);
  if (!AsText(records).starts_with("PK\x01\x02") || size > records.size()) return std::nullopt;
  const ByteView extras = Slice(records, kFixedSize + name_size, extras_size);
  const ByteView name = Slice(records, kFixedSize, name_size);
  ZipEntry entry = {.name = NameOf(name, extras),
                    .encrypted = (NumberAt<uint16_t>(records, 8) & 1) != 0,
                    .method = NumberAt<uint16_t>(records, 10),
                    .crc = NumberAt<uint32_t>(records, 16),
                    .size = NumberAt<uint32_t>(records, 24),
                    .packed_size = NumberAt<uint32_t>(records, 20),
                    .header_offset = NumberAt<uint32_t>(records, 42)};
  if (AsText(name) != entry.name) entry.written_name = AsText(name);
  constexpr uint16_t kZip64 = 1;  // holds, in this order, the numbers that did not fit
  ByteView wide = ExtraField(extras, kZip64);
  for (uint64_t* number : {&entry.size, &entry.packed_size, &entry.header_offset}) {
    if (*number != UINT32_MAX || wide.size() < sizeof(uint64_t)) continue;
    *number = NumberAt<uint64_t>(wide, 0);
    wide = Slice(wide, sizeof(uint64_t));
  }
  records = Slice(records, size);
  return entry;
}

// The records that the end record at `end` points to; nothing unless they lie before it.
std::optional<ByteView> RecordsFor(ByteView zip, size_t end) {
  constexpr size_t kEndSize = 22;
  constexpr size_t kLocatorSize = 20;
  if (zip.size() - end < kEndSize) return std::nullopt;
  uint64_t size = NumberAt<uint32_t>(zip, end + 12);
  uint64_t offset = NumberAt<uint32_t>(zip, end + 16);
  const ByteView locator = Slice(zip, end - kLocatorSize);
  if (AsText(locator).starts_with("PK\x06\x07")) {
    const ByteView wide_end = Slice(zip, NumberAt<uint64_t>(locator, 8));
    if (!AsText(wide_end).starts_with("PK\x06\x06")) return std::nullopt;
    size = NumberAt<uint64_t>(wide_end, 40);
    offset = NumberAt<uint64_t>(wide_end, 48);
  }
  const ByteView records = Slice(zip.first(end), offset, size);
  return records.size() == size ? std::optional(records) : std::nullopt;
}

std::optional<std::vector<ZipEntry>> ReadEntries(ByteView records) {
  // The stated count is no guide: some programs let it wrap around at 65,536.
  std::vector<ZipEntry> entries;
  while (!records.empty()) {
    ThrowIfStopped();
    std::optional<ZipEntry> entry = TakeEntry(records);
    if (!entry) return std::nullopt;
    CheckLimit(entries.size() + 1, kArchiveEntries);
    entries.push_back(std::move(*entry));
  }
  return entries;
}

}  // namespace

std::vector<ZipEntry> ReadZipDirectory(ByteView zip) {
  // A comment may follow the end record, and may itself hold that record's mark.
  constexpr std::string_view kEndMark = "PK\x05\x06";
  constexpr size_t kSearched = 22 + UINT16_MAX + 20;
  const size_t start = zip.size() - std::min(zip.size(), kSearched);
  std::string_view tail = AsText(zip.subspan(start));
  bool is_empty = false;
  int tries_left = 16;  // thousands of marks may point at one long, damaged directory
  for (size_t at = 0; (at = tail.rfind(kEndMark)) != std::string_view::npos;
       tail = tail.substr(0, at)) {
    const std::optional<ByteView> records = RecordsFor(zip, start + at);
    if (!records) continue;
    is_empty = is_empty || records->empty();
    if (!records->empty() && tries_left-- == 0) break;
    if (auto entries = ReadEntries(*records); entries && !entries->empty())
      return std::move(*entries);
  }
  if (is_empty) return {};
  throw BadModel(
      "The archive is damaged or truncated (Not a zip archive). Save or download it again.");
}

ByteView PackedBytesOf(const ZipEntry& entry, ByteView zip) {
  constexpr size_t kFixedSize = 30;
  const ByteView header = Slice(zip, entry.header_offset);
  return Slice(header, kFixedSize + NumberAt<uint16_t>(header, 26) + NumberAt<uint16_t>(header, 28),
               entry.packed_size);
}

}  // namespace rasterd
