#include "core/import/zip/bzip2.h"

#include <bzlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "core/base/error.h"
#include "core/base/work_limits.h"

namespace rasterd {

bool UnpackBzip2(ByteView packed, std::span<uint8_t> into) {
  constexpr size_t kTables = 3'700'000;  // for the largest block, by the library's manual
  constexpr size_t kStep = 1 << 18;
  const ForeignMemory memory(kTables);
  bz_stream stream{};
  int status = BZ2_bzDecompressInit(&stream, 0, 0);
  const std::unique_ptr<bz_stream, decltype(&BZ2_bzDecompressEnd)> owner(&stream,
                                                                         BZ2_bzDecompressEnd);
  for (bool moved = true; moved && status == BZ_OK && !into.empty();) {
    ThrowIfStopped();
    const size_t offered = std::min(packed.size(), kStep);
    const size_t room = std::min(into.size(), kStep);
    stream.next_in = const_cast<char*>(AsText(packed).data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<char*>(into.data());
    stream.avail_out = room;
    status = BZ2_bzDecompress(&stream);
    packed = packed.subspan(offered - stream.avail_in);
    into = into.subspan(room - stream.avail_out);
    moved = stream.avail_in < offered || stream.avail_out < room;
  }
  if (status == BZ_MEM_ERROR) throw std::bad_alloc();
  return status >= BZ_OK && into.empty();
}

}  // namespace rasterd
