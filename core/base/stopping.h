#pragma once
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/base/buffer.h"
#include "core/base/error.h"

// Ways to call ThrowIfStopped often enough, at next to no cost, in work that one thread does.
namespace rasterd {

// For a loop whose steps are too short to check each one.
class StopCheck {
 public:
  void Step() {
    if (--steps_left_ > 0) [[likely]]
      return;
    steps_left_ = kSteps;
    ThrowIfStopped();
  }

 private:
  static constexpr int kSteps = 1 << 12;
  int steps_left_ = kSteps;
};

// Calls visit(begin, end) for consecutive ranges, in order. Each but the last has 3 * 2^16 indices.
template <class Visit>
void ForEachStretch(size_t count, const Visit& visit) {
  constexpr size_t kStretch = size_t{3} << 16;
  for (size_t begin = 0; begin < count; begin += kStretch) {
    if (begin > 0) ThrowIfStopped();
    visit(begin, std::min(count, begin + kStretch));
  }
}

// Calls visit(i) for each i below `count`, in order.
template <class Visit>
void ForEachIndex(size_t count, const Visit& visit) {
  ForEachStretch(count, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) visit(i);
  });
}

inline void CopyBytes(ByteView from, void* to) {
  ForEachStretch(from.size(), [&](size_t begin, size_t end) {
    std::memcpy(static_cast<uint8_t*>(to) + begin, &from[begin], end - begin);
  });
}

inline void AppendBytes(Bytes& to, ByteView more) {
  to.resize(to.size() + more.size());
  CopyBytes(more, to.data() + to.size() - more.size());
}

}  // namespace rasterd
