// Usage: png_time PICTURE...
// Prints the least time in which each picture is encoded as a PNG, and the file's size: by rasterd
// on all threads and on one, and by the distribution's stb_image_write.
#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <limits>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/image/decode.h"
#include "core/image/encode.h"
#include "host/files/read_file.h"
#include "server/system/heap.h"

namespace rasterd {
namespace {

struct Best {
  // `encode` returns the size.
  template <class Encode>
  void Time(const Encode& encode) {
    const Stopwatch watch;
    bytes = encode();
    milliseconds = std::min(milliseconds, watch.Milliseconds());
  }

  double milliseconds = std::numeric_limits<double>::infinity();
  size_t bytes = 0;
};

size_t EncodeWithStb(const Image<Rgba8>& image) {
  size_t total = 0;
  stbi_write_png_to_func(
      [](void* sum, void* /*bytes*/, int size) { *static_cast<size_t*>(sum) += size; }, &total,
      image.width, image.height, sizeof(Rgba8), image.pixels.data(), 0);
  return total;
}

void Compare(const std::string& path) {
  constexpr int kRounds = 7;
  const Image<Rgba8> image = DecodeImage(ReadFile(path).bytes.view);
  const auto encode = [&] { return EncodePng(image).size(); };
  Best ours;
  Best one_thread;
  Best stock;
  for (int round = 0; round < kRounds; ++round) {
    ours.Time(encode);
    RunWithThreads(1, [&] { one_thread.Time(encode); });
    stock.Time([&] { return EncodeWithStb(image); });
  }
  fmt::print("{}: {:.2f} ms (one thread {:.2f}), {} bytes; stb {:.1f} ms, {} bytes; {:.1f}x\n",
             path, ours.milliseconds, one_thread.milliseconds, ours.bytes, stock.milliseconds,
             stock.bytes, stock.milliseconds / ours.milliseconds);
}

}  // namespace
}  // namespace rasterd

int main(int argc, char** argv) try {
  rasterd::TuneHeapForRendering();
  for (int i = 1; i < argc; ++i) rasterd::Compare(argv[i]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
