#include "core/image/exr_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "core/base/stopping.h"
#include "core/image/exr_cursor.h"

namespace rasterd {
namespace {

using Attributes = std::map<std::string_view, ByteView>;

[[noreturn]] void Refuse(std::string_view problem, std::string_view remedy) {
  throw Error(ErrorKind::kInvalid, "unsupported_image",
              fmt::format("The OpenEXR file {}: save it {}.", problem, remedy));
}

Attributes ReadAttributes(ExrCursor& file) {
  Attributes attributes;
  StopCheck check;
  for (std::string_view name = file.TakeName(); !name.empty(); name = file.TakeName()) {
    check.Step();
    file.TakeName();  // its type follows from its name
    attributes[name] = file.TakeCounted();
  }
  return attributes;
}

ExrCursor Required(const Attributes& attributes, std::string_view name) {
  const auto found = attributes.find(name);
  if (found == attributes.end()) ThrowDamagedExr(fmt::format("its header has no {}", name));
  return {found->second};
}

ExrCompression ReadCompression(ExrCursor value) {
  constexpr std::array<std::string_view, 5> kOthers = {"PXR24", "B44", "B44A", "DWAA", "DWAB"};
  constexpr size_t kFirstOther = static_cast<size_t>(ExrCompression::kPiz) + 1;
  const size_t code = value.Read<uint8_t>();
  if (code < kFirstOther) return static_cast<ExrCompression>(code);
  const size_t other = code - kFirstOther;
  Refuse(fmt::format("has {} compression, which is not read",
                     other < kOthers.size() ? kOthers[other] : "an unknown"),
         "with ZIP or PIZ, or as .hdr");
}

void ReadChannels(ExrCursor list, ExrHeader& header) {
  std::map<std::string_view, ExrChannel> by_name;
  StopCheck check;
  for (std::string_view name = list.TakeName(); !name.empty(); name = list.TakeName()) {
    check.Step();
    const ExrChannel channel = {list.Read<ExrType>(), header.pixel_bytes};
    if (channel.type > ExrType::kFloat) ThrowDamagedExr("a channel has an unknown type");
    list.Take(4);  // a hint for lossy compression
    if (list.Read<std::array<int32_t, 2>>() != std::array{1, 1}) {
      Refuse("has subsampled channels, which are not read", "as RGB");
    }
    header.channels.push_back(channel);
    header.pixel_bytes += channel.SampleBytes();
    by_name[name] = channel;
  }
  if (by_name.contains("R") && by_name.contains("G") && by_name.contains("B")) {
    header.rgb = {by_name["R"], by_name["G"], by_name["B"]};
  } else if (by_name.contains("Y")) {
    header.rgb.fill(by_name["Y"]);
  } else {
    Refuse("has no channels named R, G and B, or Y", "as RGB, without layers");
  }
}

ImageSize BlockSize(const Attributes& attributes, const ExrHeader& header) {
  const auto [width, height] = header.size;
  if (!header.tiled) {
    constexpr std::array<int, 5> kRows = {1, 1, 1, 16, 32};  // by compression
    return {width, std::min(height, kRows[static_cast<size_t>(header.compression)])};
  }
  const auto tile = Required(attributes, "tiles").Read<std::array<int32_t, 2>>();
  if (tile[0] < 1 || tile[1] < 1) ThrowDamagedExr("its tiles have no pixels");
  return {std::min(width, tile[0]), std::min(height, tile[1])};
}

}  // namespace

ExrHeader ReadExrHeader(ByteView bytes) {
  constexpr uint32_t kTiled = 0x200;
  constexpr uint32_t kDeepOrParts = 0x1800;
  constexpr uint8_t kCubeMap = 1;
  // Inflating a block cannot be stopped.
  constexpr size_t kMostBlockMiB = 32;

  ExrCursor file = {bytes};
  file.Take(4);
  const auto flags = file.Read<uint32_t>();
  if ((flags & kDeepOrParts) != 0) Refuse("has deep data or several parts", "as one flat picture");
  const Attributes attributes = ReadAttributes(file);
  if (attributes.contains("envmap") && Required(attributes, "envmap").Read<uint8_t>() == kCubeMap) {
    Refuse("is a cube map", "by latitude and longitude");
  }

  ExrHeader header;
  header.tiled = (flags & kTiled) != 0;
  header.compression = ReadCompression(Required(attributes, "compression"));
  ReadChannels(Required(attributes, "channels"), header);
  const auto [left, top, right, bottom] =
      Required(attributes, "dataWindow").Read<std::array<int32_t, 4>>();
  constexpr size_t kMostPixelsPerByte = 1032;  // more than deflate or PIZ can pack
  header.size = CheckedImageSize(int64_t{right} - left + 1, int64_t{bottom} - top + 1,
                                 bytes.size() * kMostPixelsPerByte);
  header.top = top;
  header.block = BlockSize(attributes, header);
  if (header.pixel_bytes * header.block.width * header.block.height > kMostBlockMiB << 20) {
    Refuse(fmt::format("has blocks of more than {} MiB", kMostBlockMiB),
           "with smaller tiles or fewer channels");
  }
  header.offsets = file.Take(header.BlockCount() * sizeof(uint64_t));
  return header;
}

}  // namespace rasterd
