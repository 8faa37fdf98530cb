#include "core/image/tiff_session.h"

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <exception>
#include <utility>

#include "core/base/allocate.h"
#include "core/base/error.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

// Why the library was refused memory. It takes a null pointer for an answer, but no exception.
std::exception_ptr& Refusal() {
  thread_local std::exception_ptr refusal;
  return refusal;
}

void* AllocateOrNote(tmsize_t bytes) noexcept {
  if (bytes <= 0 || Refusal()) return nullptr;
  try {
    ThrowIfStopped();
    return Allocate(bytes);
  } catch (...) {
    Refusal() = std::current_exception();
    return nullptr;
  }
}

}  // namespace

TiffSession::TiffSession(ByteView bytes) : bytes_(bytes) {
  Refusal() = nullptr;  // closing an earlier file may have left one
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  Check(options != nullptr);
  const TIFFErrorHandlerExtR note = [](TIFF*, void* session, const char*, const char* format,
                                       va_list values) {
    auto& error = static_cast<TiffSession*>(session)->first_error_;
    if (error[0] == 0) std::vsnprintf(error.data(), error.size(), format, values);
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);

  const TIFFReadWriteProc read = [](void* session, void* into, tmsize_t count) {
    auto& self = *static_cast<TiffSession*>(session);
    const ByteView rest = self.bytes_.subspan(std::min<uint64_t>(self.place_, self.bytes_.size()));
    count = std::min(count, std::ssize(rest));
    std::copy_n(rest.begin(), count, static_cast<uint8_t*>(into));
    self.place_ += count;
    return count;
  };
  const TIFFSeekProc seek = [](void* session, toff_t offset, int from) {
    auto& self = *static_cast<TiffSession*>(session);
    const uint64_t start = from == SEEK_CUR   ? self.place_
                           : from == SEEK_END ? self.bytes_.size()
                                              : 0;
    return self.place_ = start + offset;
  };
  const TIFFSizeProc size = [](void* session) -> toff_t {
    return static_cast<TiffSession*>(session)->bytes_.size();
  };
  const TIFFMapFileProc map = [](void* session, void** start, toff_t* length) {
    const ByteView file = static_cast<TiffSession*>(session)->bytes_;
    *start = const_cast<uint8_t*>(file.data());
    *length = file.size();
    return 1;
  };
  handle_.reset(TIFFClientOpenExt(
      "the file", "r", this, read, [](void*, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
      [](void*) { return 0; }, size, map, [](void*, void*, toff_t) {}, options.get()));
  Check(handle_ != nullptr);
  first_error_[0] = 0;  // it was of a tag that the library can do without
}

void TiffSession::Check(bool succeeded) const {
  if (Refusal()) std::rethrow_exception(std::exchange(Refusal(), nullptr));
  if (!succeeded)
    ThrowDamagedImage("TIFF", first_error_[0] != 0 ? first_error_.data() : "bad data");
}

}  // namespace rasterd

// The linker sends the library's calls here: see CMakeLists.txt.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,cert-dcl37-c,cert-dcl51-cpp)
extern "C" {

void* __wrap__TIFFmalloc(tmsize_t bytes) { return rasterd::AllocateOrNote(bytes); }

void __wrap__TIFFfree(void* memory) { rasterd::Free(memory); }

void* __wrap__TIFFcalloc(tmsize_t count, tmsize_t size) {
  tmsize_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  void* memory = rasterd::AllocateOrNote(bytes);
  return memory == nullptr ? nullptr : std::memset(memory, 0, bytes);
}

void* __wrap__TIFFrealloc(void* old, tmsize_t bytes) {
  void* memory = rasterd::AllocateOrNote(bytes);
  if (memory == nullptr || old == nullptr) return memory;
  std::memcpy(memory, old, std::min<size_t>(bytes, malloc_usable_size(old)));
  rasterd::Free(old);
  return memory;
}

// Leaving these codecs out spares four libraries. decode_tiff.cc refuses their images.
int __wrap_TIFFInitJBIG(TIFF* /*file*/, int /*scheme*/) { return 1; }
int __wrap_TIFFInitLERC(TIFF* /*file*/, int /*scheme*/) { return 1; }
int __wrap_TIFFInitLZMA(TIFF* /*file*/, int /*scheme*/) { return 1; }
int __wrap_TIFFInitWebP(TIFF* /*file*/, int /*scheme*/) { return 1; }
int __wrap_TIFFInitZSTD(TIFF* /*file*/, int /*scheme*/) { return 1; }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,cert-dcl37-c,cert-dcl51-cpp)
