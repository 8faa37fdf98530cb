#include <new>
#include <list>
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/base/work_limits.h"
#include "core/base/error.h"
#include "core/image/codecs.h"

namespace {

// stb's memory: charged, and freed even if an exception leaves stb, which is compiled as C++ here.
class StbHeap {
 public:
  StbHeap() { current = this; }
  StbHeap(const StbHeap&) = delete;
  StbHeap& operator=(const StbHeap&) = delete;
  ~StbHeap() { current = nullptr; }

  static void* Allocate(size_t size) { return current->blocks_.emplace_back(size).memory.get(); }
  static void Free(const void* memory) {
    current->blocks_.remove_if([&](const Block& block) { return block.memory.get() == memory; });
  }

 private:
  struct Block {
    // Zeroed, as a damaged file can leave pixels unwritten.
    explicit Block(size_t size) : charge(size), memory(std::calloc(1, size + 1), std::free) {
      if (!memory) throw std::bad_alloc();
    }

    rasterd::ForeignMemory charge;
    std::unique_ptr<void, decltype(&std::free)> memory;
  };

  static inline thread_local StbHeap* current = nullptr;
  std::list<Block> blocks_;
};

}  // namespace

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ASSERT(condition)
#define STBI_MALLOC(size) StbHeap::Allocate(size)
#define STBI_REALLOC(memory, size) nullptr  // only other formats would call it
#define STBI_FREE(memory) StbHeap::Free(memory)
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
ThrowIfStopped();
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
  const StbHeap heap;
Stream stream{bytes};
ImageSize size;
const uint8_t* pixels = stbi_load_from_callbacks(&kStreamCallbacks, &stream, &size.width, &size.height, nullptr, 4);
if (stream.overrun) ThrowDamagedImage("image", "it is cut short");
if (pixels == nullptr || size.width != rows.size.width || size.height != rows.size.height) {
const char* cause = stbi_failure_reason();
ThrowDamagedImage("image", pixels != nullptr || cause == nullptr ? "bad header" : cause);
}
const size_t row_bytes = size.width * sizeof(Rgba8);
for (int y = 0; y < size.height; ++y) {
ThrowIfStopped();
std::memcpy(rows.Row(y), pixels + y * row_bytes, row_bytes);
}
}

}  // namespace rasterd
