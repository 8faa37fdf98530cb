#pragma once
#include <cstdint>

namespace rasterd {

// For a process that renders one scene at a time. Its heap then starts on huge pages, and keeps
// freed memory: page faults would otherwise take a third of a thumbnail's time.
void TuneHeapForRendering();

// For a process whose threads render many scenes. Each thread keeps a small frame's memory for the
// next, and large blocks go straight back to the system.
void TuneHeapForService(uint64_t memory_limit);

}  // namespace rasterd
