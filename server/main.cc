#include <cstdlib>
#include <new>
#include <string>
#include <vector>

#include "core/base/allocate.h"
#include "server/cli/commands.h"

#if defined(RASTERD_WITH_CLUSTER)
#include "server/queue/nats/nats_queue.h"
#include "server/store/s3/s3_store.h"
#endif

// With glibc's own, a tile's scratch memory would stay behind as a hole beside each result that
// outlived its render.
void* operator new(size_t size, std::align_val_t alignment) {
  return rasterd::AllocateAligned(size, static_cast<size_t>(alignment));
}
void operator delete(void* object, std::align_val_t /*alignment*/) noexcept {
  rasterd::FreeAligned(object);
}
void operator delete(void* object, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  rasterd::FreeAligned(object);
}

int main(int argc, char** argv) {
#if defined(RASTERD_WITH_CLUSTER)
  static constexpr rasterd::ClusterClients kClients = {rasterd::OpenNatsQueue,
                                                       rasterd::OpenS3Store};
  rasterd::cluster_clients = &kClients;
#endif
  const int status = rasterd::RunCommandLine({argv + 1, argv + argc});
#if defined(__SANITIZE_ADDRESS__)
  return status;  // leaks are checked on the way out
#else
  // Everything is written by now, and unloading libraries and threads would only cost time.
  std::_Exit(status);
#endif
}
