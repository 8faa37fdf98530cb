#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>
#include <new>

#include "core/base/error.h"
#include "core/base/interrupt.h"
#include "core/base/stopping.h"
#include "core/base/work_limits.h"
#include "core/image/codecs.h"

namespace {

// stb's memory: charged, and freed even if an exception leaves stb, which is compiled as C++ here.
class StbHeap {
 public:
  explicit StbHeap(size_t largest_growth) : largest_growth_(largest_growth) { current = this; }
  StbHeap(const StbHeap&) = delete;
  StbHeap& operator=(const StbHeap&) = delete;
  ~StbHeap() { current = nullptr; }

  static void* Allocate(size_t size) {
    void* memory = nullptr;
    rasterd::Uninterrupted([&] { memory = current->blocks_.emplace_back(size).memory.get(); });
    return memory;
  }
  static void* Grow(void* memory, size_t old_size, size_t size) {
    if (size > current->largest_growth_) return nullptr;
    void* grown = Allocate(size);
    if (memory != nullptr) std::memcpy(grown, memory, std::min(old_size, size));
    Free(memory);
    return grown;
  }
  static void Free(const void* memory) {
    rasterd::Uninterrupted([&] {
      current->blocks_.remove_if([&](const Block& block) { return block.memory.get() == memory; });
    });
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
  // stb grows a block for as long as a PNG's data inflates, whatever the size of the image.
  size_t largest_growth_;
  std::list<Block> blocks_;
};

}  // namespace

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_GIF
#define STBI_ASSERT(condition)
#define STBI_MALLOC(size) StbHeap::Allocate(size)
#define STBI_REALLOC_SIZED(memory, old_size, size) StbHeap::Grow(memory, old_size, size)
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

// Gives `use` the RGBA samples.
template <class Load, class Use>
void LoadRgba(Load load, ByteView bytes, ImageSize expected, const Use& use) {
  const size_t pixel_count = size_t{1} * expected.width * expected.height;
  // Blocks double, and hold the file or up to eight bytes for each pixel.
  const size_t most_bytes = bytes.size() + 8 * pixel_count;
  const StbHeap heap(4 * most_bytes + (1 << 16));
  Stream stream{bytes};
  ImageSize size;
  const void* pixels = nullptr;
  RunInterruptibly(most_bytes, [&] {
    pixels = load(&kStreamCallbacks, &stream, &size.width, &size.height, nullptr, 4);
  });
  if (stream.overrun) ThrowDamagedImage("image", "it is cut short");
  if (pixels == nullptr || size.width != expected.width || size.height != expected.height) {
    const char* cause = stbi_failure_reason();
    ThrowDamagedImage("image", pixels != nullptr || cause == nullptr ? "bad header" : cause);
  }
  use(static_cast<const uint8_t*>(pixels));
}

}  // namespace

ImageSize MeasureWithStb(ByteView bytes) {
  // The header is all that is needed, and stb counts in ints.
  const auto length = static_cast<int>(std::min<size_t>(bytes.size(), 1 << 20));
  const StbHeap heap(0);
  ImageSize size;
  if (stbi_info_from_memory(bytes.data(), length, &size.width, &size.height, nullptr) == 0) {
    throw Error(ErrorKind::kInvalid, "unsupported_image",
                "The file is not a PNG, JPEG, WebP, TIFF, DDS, PSD, GIF, BMP or TGA image: save it "
                "as one of those.");
  }
  // A run in a TGA, or the longest code of a GIF, whose frame may also be smaller than its canvas.
  const size_t most_pixels =
      AsText(bytes).starts_with("GIF") ? bytes.size() * 2731 + (1 << 22) : bytes.size() * 64;
  // A BMP that is stored from the top has a negative height.
  return CheckedImageSize(size.width, std::abs(int64_t{size.height}), most_pixels);
}

void DecodeWithStb(ByteView bytes, const PixelRows& rows) {
  LoadRgba(stbi_load_from_callbacks, bytes, rows.size, [&](const uint8_t* pixels) {
    const size_t row_bytes = rows.size.width * sizeof(Rgba8);
    for (int y = 0; y < rows.size.height; ++y) {
      ThrowIfStopped();
      std::memcpy(rows.Row(y), pixels + y * row_bytes, row_bytes);
    }
  });
}

void DecodePng16WithStb(ByteView bytes, ImageSize size, std::span<uint8_t> values) {
  // stb counts the bytes of its result in an int.
  if (values.size() > INT32_MAX) ThrowDamagedImage("PNG", "bad chunks or compressed data");
  LoadRgba(stbi_load_16_from_callbacks, bytes, size, [&](const uint8_t* samples) {
    CopyBytes({samples, values.size()}, values.data());
  });
}

}  // namespace rasterd
