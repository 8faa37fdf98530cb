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
  // A fault maps this much around the page that was touched.
  constexpr uintptr_t kAround = 64 << 10;
  const auto address = [](const uint8_t* byte) { return reinterpret_cast<uintptr_t>(byte); };
  const uint8_t* first =
      part.data() - std::min<size_t>(address(part.data()) % kAround, part.data() - mapping.data());
  const size_t reach = (part.data() - first) + part.size() + kAround;
  madvise(const_cast<uint8_t*>(first),
          std::min<size_t>(reach, mapping.data() + mapping.size() - first), MADV_DONTNEED);
}

}  // namespace rasterd
