#include "core/base/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include "core/base/allocate.h"

namespace rasterd {

void* AllocateBuffer(size_t bytes) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t size = bytes + kBufferPadding;
  const size_t alignment = size >= 4 * kHugePage ? kHugePage : kCacheLine;
  void* buffer = AllocateAligned(size, alignment);
  if (alignment == kHugePage) madvise(buffer, size, MADV_HUGEPAGE);
  return buffer;
}

void FreeBuffer(void* memory) noexcept { FreeAligned(memory); }

void SharedBytes::Evict(ByteView part) const {
  if (!IsMapped() || part.empty()) return;
  // A form may have thousands of small parts, in any order, which are not worth a call each.
  constexpr size_t kSmall = size_t{32} << 10;
  constexpr unsigned kSmallPartsAtOnce = 16;
  if (part.size() < kSmall) {
    thread_local unsigned small_parts = 0;
    if (++small_parts % kSmallPartsAtOnce != 0) return;
    part = mapping;
  }
  // A fault maps the pages around the one that was touched: up to a huge page of those before it,
  // which may have been evicted already.
  constexpr size_t kBefore = size_t{2} << 20;
  constexpr size_t kAfter = size_t{64} << 10;
  const size_t offset = part.data() - mapping.data();
  const size_t first = offset / kBefore * kBefore;
  const size_t end = std::min(offset + part.size() + kAfter, mapping.size());
  madvise(const_cast<uint8_t*>(&mapping[first]), end - first, MADV_DONTNEED);
}

}  // namespace rasterd
