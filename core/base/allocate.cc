#include "core/base/allocate.h"

#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "core/base/work_limits.h"

namespace rasterd {
namespace {

size_t SizeOfBlock(void* memory) { return malloc_usable_size(memory) + sizeof(size_t); }

}  // namespace

void* Allocate(size_t bytes) {
  // Its pages cost nothing until they are touched, so it can be counted afterwards.
  std::unique_ptr<void, decltype(&std::free)> memory(std::malloc(bytes), std::free);
  if (IsMemoryCounted()) {
    // A size that the system refuses is mostly past the budget too, which is the better message.
    if (!memory) const ForeignMemory refused(bytes);
    if (memory) CountAllocation(SizeOfBlock(memory.get()));
  }
  if (!memory) throw std::bad_alloc();
  return memory.release();
}

void Free(void* memory) noexcept {
  if (memory != nullptr && IsMemoryCounted()) CountRelease(SizeOfBlock(memory));
  std::free(memory);
}

// posix_memalign would be simpler, but glibc's cannot reuse a freed block of the same size, so the
// heap grows from frame to frame. The block's own address stands just before the memory.
void* AllocateAligned(size_t bytes, size_t alignment) {
  alignment = std::max(alignment, alignof(std::max_align_t));
  auto* block = static_cast<char*>(Allocate(bytes + alignment));
  void* memory = block + alignment - reinterpret_cast<uintptr_t>(block) % alignment;
  static_cast<void**>(memory)[-1] = block;
  return memory;
}

void FreeAligned(void* memory) noexcept {
  if (memory != nullptr) Free(static_cast<void**>(memory)[-1]);
}

}  // namespace rasterd
