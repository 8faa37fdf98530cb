// Much of what a small file can blow up to is small objects: materials, nodes, a JSON tree, and
// whatever a library makes. So a program counts all of them, and not a list of containers that the
// next feature would outdate. The forms for arrays are here too: a sanitizer's would not call ours.
#include <new>

#include "core/base/allocate.h"

using rasterd::Allocate;
using rasterd::AllocateAligned;
using rasterd::Free;
using rasterd::FreeAligned;

void* operator new(size_t size) { return Allocate(size); }
void* operator new[](size_t size) { return Allocate(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return Allocate(size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void* operator new[](size_t size, const std::nothrow_t& tag) noexcept {
  return operator new(size, tag);
}
void operator delete(void* object) noexcept { Free(object); }
void operator delete[](void* object) noexcept { Free(object); }
void operator delete(void* object, size_t /*size*/) noexcept { Free(object); }
void operator delete[](void* object, size_t /*size*/) noexcept { Free(object); }

void* operator new(size_t size, std::align_val_t alignment) {
  return AllocateAligned(size, static_cast<size_t>(alignment));
}
void* operator new(size_t size, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(size, alignment);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* object, std::align_val_t /*alignment*/) noexcept { FreeAligned(object); }
void operator delete(void* object, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  FreeAligned(object);
}
