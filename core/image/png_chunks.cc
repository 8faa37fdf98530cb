#include "core/image/png_chunks.h"

#include <array>

#include "core/base/stopping.h"
#include "core/image/inflate.h"

namespace rasterd {

void AppendBigEndian(Bytes& to, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) to.push_back(static_cast<uint8_t>(value >> shift));
}

void AppendPngChunk(Bytes& png, std::string_view type, ByteView body, ByteView lead) {
  AppendBigEndian(png, lead.size() + body.size());
  const size_t start = png.size();
  AppendBytes(png, AsBytes(type));
  AppendBytes(png, lead);
  AppendBytes(png, body);
  AppendBigEndian(png, Crc32(ByteView(png).subspan(start)));
}

Bytes StartPng(ImageSize size, uint8_t depth, PngColor color, std::span<const PngText> texts,
               ByteView palette) {
  Bytes header;
  AppendBigEndian(header, size.width);
  AppendBigEndian(header, size.height);
  AppendBytes(header, std::array<uint8_t, 5>{depth, static_cast<uint8_t>(color), 0, 0, 0});

  Bytes png;
  AppendBytes(png, AsBytes(kPngSignature));
  AppendPngChunk(png, "IHDR", header);
  if (!palette.empty()) AppendPngChunk(png, "PLTE", palette);
  for (const PngText& text : texts) {
    AppendPngChunk(png, "tEXt", AsBytes(text.keyword + '\0' + text.text));
  }
  return png;
}

}  // namespace rasterd
