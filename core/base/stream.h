#pragma once
#include <cstddef>

// Writes that go past the caches, for data too large to stay in them. They save reading each line
// first, which is half the traffic.
namespace rasterd {

void StreamCopy(void* to, const void* from, size_t bytes);
void StreamZeros(void* to, size_t bytes);

// Call before another thread may read what was written.
void FinishStreams();

}  // namespace rasterd
