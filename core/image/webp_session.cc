// libwebp has no allocation hooks, and what it needs varies tenfold with the picture. So the linker
// sends its allocation functions here: see CMakeLists.txt. It also sends the calls in which
// the library must not be interrupted: its tables are made under locks, and qsort allocates.
#include "core/image/webp_session.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "core/base/allocate.h"
#include "core/base/error.h"

namespace rasterd {
namespace {

thread_local WebpSession* current = nullptr;

}  // namespace

WebpSession::WebpSession() { current = this; }

WebpSession::~WebpSession() {
  for (void* block : blocks_) Free(block);
  current = nullptr;
}

void* WebpSession::Take(uint64_t count, size_t size) {
  Guard([&] {
    ThrowIfStopped();
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) throw std::bad_alloc();
    void*& block = blocks_.emplace_back();
    block = Allocate(bytes);
  });
  return blocks_.back();
}

void WebpSession::Forget(void* block) {
  const auto found = std::find(blocks_.rbegin(), blocks_.rend(), block);
  if (found == blocks_.rend()) return;
  *found = blocks_.back();
  blocks_.pop_back();
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-identifier-naming): the linker's names.
extern "C" {

void* __wrap_WebPSafeMalloc(uint64_t count, size_t size) {
  return current != nullptr ? current->Take(count, size) : std::calloc(count, size);
}

void* __wrap_WebPSafeCalloc(uint64_t count, size_t size) {
  void* block = __wrap_WebPSafeMalloc(count, size);
  return block != nullptr ? std::memset(block, 0, count * size) : nullptr;
}

void __wrap_WebPSafeFree(void* block) {
  if (block == nullptr) return;
  if (current == nullptr) return std::free(block);
  Uninterrupted([&] {
    current->Forget(block);
    Free(block);
  });
}

// The muxer mixes these with those.
void* __wrap_WebPMalloc(size_t size) { return __wrap_WebPSafeMalloc(1, size); }
void __wrap_WebPFree(void* block) { __wrap_WebPSafeFree(block); }

decltype(qsort) __real_qsort;
decltype(pthread_mutex_lock) __real_pthread_mutex_lock;
decltype(pthread_mutex_unlock) __real_pthread_mutex_unlock;

void __wrap_qsort(void* items, size_t count, size_t size,
                  int (*compare)(const void*, const void*)) {
  Uninterrupted([&] { __real_qsort(items, count, size, compare); });
}

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  HoldInterrupts();
  return __real_pthread_mutex_lock(mutex);
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  const int status = __real_pthread_mutex_unlock(mutex);
  ReleaseInterrupts();
  return status;
}

}  // extern "C"
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming)

}  // namespace rasterd
