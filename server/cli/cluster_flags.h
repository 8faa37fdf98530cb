#pragma once
#include <optional>
#include <string>
#include <vector>

#include "server/cli/command.h"
#include "server/queue/cluster_options.h"

// What `serve` and `worker` need to join a cluster. Functions throw Error.
namespace rasterd {

std::vector<Flag> ClusterFlags();

// Nothing, if none of its flags is given and this is no worker. Otherwise it returns only in
// rasterd-cluster, which takes the place of this process if need be. Call it before any thread
// starts.
std::optional<ClusterOptions> JoinCluster(const Arguments& arguments, bool is_worker);

// The same command and settings for another process, which gets the secrets from the environment:
// any user can read a command line.
std::vector<std::string> WordsToPassOn(const Arguments& arguments, bool is_worker);

}  // namespace rasterd
