#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/base/error.h"
#include "core/image/codecs.h"

namespace {

// stb grows a block for as long as a PNG's data inflates, whatever the size of the image.
thread_local size_t largest_block = 0;

}  // namespace

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ASSERT(condition)
// Zeroed, as a damaged file can leave pixels unwritten.
#define STBI_MALLOC(size) std::calloc(1, size)
#define STBI_REALLOC(memory, size) ((size) > largest_block ? nullptr : std::realloc(memory, size))
#define STBI_FREE(memory) std::free(memory)
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __clang_analyzer__
#undef STB_IMAGE_IMPLEMENTATION
#undef STB_IMAGE_STATIC
#endif
#include <stb/stb_image.h>

namespace rasterd {
namespace {

// From memory, stb reads zeros past the end and says nothing. Through a stream, the end shows.
struct Stream {
  ByteView rest;
  bool overrun = false;

  ByteView Take(int count) {
    const ByteView taken = rest.first(std::min<size_t>(count, rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  }
};

constexpr stbi_io_callbacks kStreamCallbacks = {
    .read =
        [](void* user, char* into, int count) {
          auto& stream = *static_cast<Stream*>(user);
          const ByteView taken = stream.Take(count);
          stream.overrun |= taken.empty() && count > 0;
          std::ranges::copy(AsText(taken), into);
          return static_cast<int>(taken.size());
        },
    .skip = [](void* user, int count) { static_cast<Stream*>(user)->Take(count); },
    .eof = [](void* user) { return static_cast<Stream*>(user)->rest.empty() ? 1 : 0; },
};

template <class Load>
SharedBytes LoadRgba(Load load, ByteView bytes, ImageSize expected) {
  // Blocks double, and hold the file or up to eight bytes for each pixel.
  largest_block = 4 * (bytes.size() + size_t{8} * expected.width * expected.height) + (1 << 16);
  Stream stream{bytes};
  ImageSize size;
  auto* const pixels = load(&kStreamCallbacks, &stream, &size.width, &size.height, nullptr, 4);
  const std::shared_ptr<void> owner(pixels, stbi_image_free);
  if (stream.overrun) ThrowDamagedImage("image", "it is cut short");
  if (pixels == nullptr || size.width != expected.width || size.height != expected.height) {
    const char* cause = stbi_failure_reason();
    ThrowDamagedImage("image", pixels != nullptr || cause == nullptr ? "bad header" : cause);
  }
  const size_t byte_count = sizeof *pixels * 4 * size.width * size.height;
  return {{reinterpret_cast<const uint8_t*>(pixels), byte_count}, owner};
}

}  // namespace

ImageSize MeasureWithStb(ByteView bytes) {
  // The header is all that is needed, and stb counts in ints.
  const auto length = static_cast<int>(std::min<size_t>(bytes.size(), 1 << 20));
  ImageSize size;
  if (stbi_info_from_memory(bytes.data(), length, &size.width, &size.height, nullptr) == 0) {
    throw Error(ErrorKind::kInvalid, "unsupported_image",
                "The file is not a PNG, JPEG, BMP, TGA or WebP image: save it as one of those.");
  }
  constexpr size_t kMostPixelsPerByte = 64;  // a run in a TGA
  // A BMP that is stored from the top has a negative height.
  return CheckedImageSize(size.width, std::abs(int64_t{size.height}),
                          bytes.size() * kMostPixelsPerByte);
}

void DecodeWithStb(ByteView bytes, const PixelRows& rows) {
  const SharedBytes pixels = LoadRgba(stbi_load_from_callbacks, bytes, rows.size);
  const size_t row_bytes = rows.size.width * sizeof(Rgba8);
  for (int y = 0; y < rows.size.height; ++y) {
    std::memcpy(rows.Row(y), &pixels.view[y * row_bytes], row_bytes);
  }
}

SharedBytes DecodePng16(ByteView bytes, ImageSize size) {
  // stb counts the bytes of its result in an int.
  if (int64_t{8} * size.width * size.height > INT32_MAX) {
    throw Error(ErrorKind::kTooLarge, "image_too_large",
                "A 16-bit PNG must have fewer pixels than 16384x16384. Use .npy.");
  }
  return LoadRgba(stbi_load_16_from_callbacks, bytes, size);
}

}  // namespace rasterd
