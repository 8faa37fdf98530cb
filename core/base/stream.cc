#include "core/base/stream.h"

#include <algorithm>
#include <cstring>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/stream.cc"
#include <hwy/foreach_target.h>

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// Writes zeros if `from` is null. Only whole cache lines are streamed.
void Stream(uint8_t* to, const uint8_t* from, size_t bytes) {
  constexpr size_t kLine = 64;
  const hn::ScalableTag<uint8_t> tag;
  const size_t first = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % kLine);
  const size_t end = first + (bytes - first) / kLine * kLine;
  const auto write_plainly = [&](size_t at, size_t count) {
    if (count == 0) return;
    from != nullptr ? std::memcpy(to + at, from + at, count) : std::memset(to + at, 0, count);
  };
  write_plainly(0, first);
  for (size_t at = first; at < end; at += hn::Lanes(tag)) {
    hn::Stream(from != nullptr ? hn::LoadU(tag, from + at) : hn::Zero(tag), tag, to + at);
  }
  write_plainly(end, bytes - end);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <hwy/cache_control.h>

namespace rasterd {

void StreamCopy(void* to, const void* from, size_t bytes) {
  RASTERD_DISPATCH(Stream)(static_cast<uint8_t*>(to), static_cast<const uint8_t*>(from), bytes);
}

void StreamZeros(void* to, size_t bytes) { StreamCopy(to, nullptr, bytes); }

void FinishStreams() { hwy::FlushStream(); }

}  // namespace rasterd
#endif
