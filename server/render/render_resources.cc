#include "server/render/render_resources.h"

namespace rasterd {
namespace {

constexpr Metrics::Family kHits = {"rasterd_cache_hits_total", Metrics::Type::kCounter,
                                   "Lookups that the cache answered."};
constexpr Metrics::Family kMisses = {"rasterd_cache_misses_total", Metrics::Type::kCounter,
                                     "Lookups that the cache could not answer."};

}  // namespace

RenderResources::RenderResources(const std::vector<std::string>& asset_roots, uint64_t memory_limit,
                                 uint64_t cache_size)
    : roots(asset_roots),
      memory(memory_limit, "the service's --memory-limit"),
      cache(cache_size, [this](Cache::Kind kind, bool hit) {
        metrics.Record(hit ? kHits : kMisses,
                       Label("cache", Cache::kKindNames[static_cast<size_t>(kind)]));
      }) {
  for (const std::string_view kind : Cache::kKindNames) {
    metrics.Record(kHits, Label("cache", kind), 0);
    metrics.Record(kMisses, Label("cache", kind), 0);
  }
}

}  // namespace rasterd
