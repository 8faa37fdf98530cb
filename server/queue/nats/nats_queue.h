#pragma once
#include <memory>

#include "server/queue/cluster_options.h"

namespace rasterd {

// A front end's queue, once watched, also mends what a dead one left half done.
std::unique_ptr<Queue> OpenNatsQueue(const ClusterOptions& options);

}  // namespace rasterd
