#include "server/system/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace rasterd {

void TuneHeapForRendering() {
  constexpr int kHugePage = 2 << 20;
  constexpr int kReserve = 64 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, kReserve / 8);
  mallopt(M_TOP_PAD, kReserve);
  mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
  // This block, which is never touched, grows the heap and fills it up to its first huge page.
  char* const start = static_cast<char*>(sbrk(0));
  [[maybe_unused]] static void* volatile filler = malloc(kHugePage);
  madvise(start, static_cast<char*>(sbrk(0)) - start, MADV_HUGEPAGE);
}

void TuneHeapForService(uint64_t memory_limit) {
  constexpr int kKeptByArena = 32 << 20;
  // Nothing can take back what a further arena keeps, so together they get a sixteenth of the
  // limit.
  mallopt(M_ARENA_MAX, static_cast<int>(1 + memory_limit / 16 / kKeptByArena));
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, kKeptByArena);
}

}  // namespace rasterd
