#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/queue/backend.h"
#include "server/queue/cluster_options.h"
#include "server/queue/job_clock.h"
#include "server/render/render_resources.h"
#include "server/store/data_folder.h"

namespace rasterd {

struct StateOptions {
  std::string data_folder;
  std::vector<std::string> asset_roots;
  uint64_t store_limit = UINT64_MAX;  // in bytes, as are the others
  uint64_t memory_limit = 0;
  uint64_t cache_size = 0;
  std::optional<ClusterOptions> cluster;
};

// All that the requests and jobs of one process share. Each member is thread-safe.
struct ServiceState : RenderResources {
  // Throws Error. A cluster's servers may be away.
  ServiceState(const StateOptions& options, Role role);

  [[nodiscard]] bool HasAsset(const std::string& id, Scrutiny scrutiny) const override;
  [[nodiscard]] std::optional<SharedBytes> ReadAsset(const std::string& id) const override;
  void CountError(const Error& error);

  DataFolder data;
  Backend backend;
  mutable AssetReads asset_reads;
};

}  // namespace rasterd
