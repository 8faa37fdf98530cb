#include "core/base/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace rasterd {

// posix_memalign would be simpler, but glibc's cannot reuse a freed block of the same size, so the
// heap grows from frame to frame. The address that malloc gave stands just before the buffer.
void* AllocateBuffer(size_t bytes) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t size = bytes + kBufferPadding;
  const size_t alignment = size >= 4 * kHugePage ? kHugePage : kCacheLine;
  auto* block = static_cast<char*>(std::malloc(size + alignment));
  if (block == nullptr) throw std::bad_alloc();
  char* buffer = block + alignment - reinterpret_cast<uintptr_t>(block) % alignment;
  std::memcpy(buffer - sizeof block, &block, sizeof block);
  if (alignment == kHugePage) madvise(buffer, size, MADV_HUGEPAGE);
  return buffer;
}

void FreeBuffer(void* memory) noexcept {
  if (memory != nullptr) std::free(static_cast<void**>(memory)[-1]);
}

void SharedBytes::Evict(ByteView part) const {
  constexpr size_t kWorthwhile = size_t{32} << 20;
  if (!mapped || view.size() < kWorthwhile) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<uint8_t*>(part.data() - into_page), part.size() + into_page, MADV_DONTNEED);
}

}  // namespace rasterd
