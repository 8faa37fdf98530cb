#include <cstdint>
#include <cstdlib>
#include <new>
#include <string>
#include <vector>

#include "server/cli/commands.h"

// Over-aligned objects avoid glibc's memalign, for the reason given at AllocateBuffer: beside each
// result that outlived its render, a tile's scratch memory would stay behind as a hole.
void* operator new(size_t size, std::align_val_t alignment) {
  const auto step = static_cast<size_t>(alignment);
  auto* block = static_cast<char*>(operator new(size + step));
  void* object = block + step - reinterpret_cast<uintptr_t>(block) % step;
  static_cast<void**>(object)[-1] = block;
  return object;
}
void operator delete(void* object, std::align_val_t /*alignment*/) noexcept {
  if (object != nullptr) operator delete(static_cast<void**>(object)[-1]);
}
void operator delete(void* object, size_t /*size*/, std::align_val_t alignment) noexcept {
  operator delete(object, alignment);
}

int main(int argc, char** argv) {
  const int status = rasterd::RunCommandLine({argv + 1, argv + argc});
#if defined(__SANITIZE_ADDRESS__)
  return status;  // leaks are checked on the way out
#else
  // Everything is written by now, and unloading libraries and threads would only cost time.
  std::_Exit(status);
#endif
}
