#include <cstdlib>
#include <string>
#include <vector>

#include "server/cli/commands.h"

#if defined(RASTERD_WITH_CLUSTER)
#include "server/queue/nats/nats_queue.h"
#include "server/store/s3/s3_store.h"
#endif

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
