#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/cache/cache.h"
#include "host/files/asset_root.h"
#include "server/queue/backend.h"
#include "server/queue/cluster_options.h"
#include "host/memory/memory_budget.h"
#include "server/store/data_folder.h"
#include "server/system/metrics.h"

namespace rasterd {

struct StateOptions {
  std::string data_folder;
  std::vector<std::string> asset_roots;
  uint64_t store_limit = UINT64_MAX;  // in bytes, as are the others
  uint64_t memory_limit = 0;
  uint64_t cache_size = 0;
  std::optional<ClusterOptions> cluster;
};

// What all the renders of one process share. Each member is thread-safe.
struct ServiceState {
  // Throws Error. A cluster's servers may be away.
  ServiceState(const StateOptions& options, Role role);

  // Counts a hit or a miss in the cache of "model", "texture" or "result".
  void CountLookup(std::string_view kind, bool hit);
  void CountError(const Error& error);
  // Unless a job needs it. Returns whether it was removed.
  bool RemoveAsset(const std::string& id);

  AssetRoot root;
  DataFolder data;
  Backend backend;
  MemoryBudget memory;
  Cache cache;  // a model's key starts with its asset's id, if it has one
  Metrics metrics;
};

}  // namespace rasterd
