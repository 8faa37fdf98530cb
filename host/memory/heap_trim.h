#pragma once
#include <cstdint>
#include <thread>

// What is freed may stay in the heap, in holes that the next blocks do not fit. So it counts as
// taken until the heap has been trimmed.
namespace rasterd {

void NoteFreed(uint64_t bytes) noexcept;

// Trims the heap if more than `spare` may lie in it unused.
void TrimHeapTo(uint64_t spare);

// While this thread lives, the heap is trimmed once no work has freed anything for a few seconds:
// so an idle process holds only what it uses, and a busy one pays for no page twice.
std::jthread TrimHeapWhenIdle();

}  // namespace rasterd
