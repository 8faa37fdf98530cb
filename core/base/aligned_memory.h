#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace rasterd {

// posix_memalign would be simpler, but glibc's cannot reuse a freed block of the same size, so the
// heap grows from frame to frame. The address that malloc gave stands just before the memory.
// `alignment` is a power of two. Throws std::bad_alloc.
inline void* AllocateAligned(size_t bytes, size_t alignment) {
  alignment = std::max(alignment, alignof(std::max_align_t));
  auto* block = static_cast<char*>(std::malloc(bytes + alignment));
  if (block == nullptr) throw std::bad_alloc();
  void* memory = block + alignment - reinterpret_cast<uintptr_t>(block) % alignment;
  static_cast<void**>(memory)[-1] = block;
  return memory;
}

inline void FreeAligned(void* memory) noexcept {
  if (memory != nullptr) std::free(static_cast<void**>(memory)[-1]);
}

}  // namespace rasterd
