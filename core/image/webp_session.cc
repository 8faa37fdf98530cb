// libwebp has no allocation hooks, and what it needs varies tenfold with the picture. So the linker
// sends its three allocation functions here: see CMakeLists.txt.
#include "core/image/webp_session.h"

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
  if (current == nullptr || block == nullptr) return std::free(block);
  current->Forget(block);
  Free(block);
}

}  // extern "C"
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming)

}  // namespace rasterd
