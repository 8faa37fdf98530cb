#include "core/base/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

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
  constexpr size_t kWorthwhile = size_t{32} << 20;
  if (!mapped || view.size() < kWorthwhile) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<uint8_t*>(part.data() - into_page), part.size() + into_page, MADV_DONTNEED);
}

}  // namespace rasterd
