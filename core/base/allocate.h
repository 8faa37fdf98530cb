#pragma once
#include <cstddef>

// The heap, with each block counted against the current WorkLimits. Buffer uses it, and so does
// operator new in rasterd's own programs. Both ways to allocate throw std::bad_alloc.
namespace rasterd {

void* Allocate(size_t bytes);
void Free(void* memory) noexcept;

// `alignment` is a power of two.
void* AllocateAligned(size_t bytes, size_t alignment);
void FreeAligned(void* memory) noexcept;

}  // namespace rasterd
