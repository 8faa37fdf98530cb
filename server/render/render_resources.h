#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "host/cache/cache.h"
#include "host/files/reach.h"
#include "host/memory/memory_budget.h"
#include "server/render/asset_names.h"
#include "server/system/metrics.h"

namespace rasterd {

// What all the renders of one process share, requests and jobs alike. Each member is thread-safe.
struct RenderResources {
  // The sizes are in bytes. Throws Error.
  RenderResources(const std::vector<std::string>& asset_roots, uint64_t memory_limit,
                  uint64_t cache_size);
  virtual ~RenderResources() = default;

  // Of the stored assets. Both throw Error, such as "asset_damaged".
  [[nodiscard]] virtual bool HasAsset(const std::string& id, Scrutiny scrutiny) const = 0;
  [[nodiscard]] virtual std::optional<SharedBytes> ReadAsset(const std::string& id) const = 0;

  LiveRoots roots;
  Metrics metrics;
  MemoryBudget memory;
  Cache cache;
};

}  // namespace rasterd
