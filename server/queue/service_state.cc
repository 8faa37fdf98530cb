#include "server/queue/service_state.h"

#include "server/queue/sqlite_queue.h"
#include "server/store/disk_store.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

constexpr Metrics::Family kHits = {"rasterd_cache_hits_total", Metrics::Type::kCounter,
                                   "Lookups that the cache answered."};
constexpr Metrics::Family kMisses = {"rasterd_cache_misses_total", Metrics::Type::kCounter,
                                     "Lookups that the cache could not answer."};
constexpr Metrics::Family kErrors = {"rasterd_errors_total", Metrics::Type::kCounter,
                                     "Refused requests and failed jobs."};

// Only a fault that waiting will not mend keeps the process from starting.
void GreetServers(const Backend& backend) {
  try {
    backend.Check();
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kSystem) throw;
    LogCurrentError("Not ready yet");
  }
}

}  // namespace

ServiceState::ServiceState(const StateOptions& options, Role role)
    : root(options.asset_roots),
      data(options.data_folder, options.cluster ? Role::kGuest : role),
      backend(options.cluster ? cluster_clients->open_queue(*options.cluster)
                              : OpenSqliteQueue(data, role),
              options.cluster ? cluster_clients->open_store(*options.cluster, data)
                              : OpenDiskStore(data),
              options.store_limit),
      memory(options.memory_limit),
      cache(options.cache_size) {
  if (role == Role::kOwner) options.cluster ? GreetServers(backend) : backend.AdoptAssets();
  for (const std::string_view kind : {"model", "texture", "result"}) {
    metrics.Record(kHits, Label("cache", kind), 0);
    metrics.Record(kMisses, Label("cache", kind), 0);
  }
}

void ServiceState::CountLookup(std::string_view kind, bool hit) {
  metrics.Record(hit ? kHits : kMisses, Label("cache", kind));
}

void ServiceState::CountError(const Error& error) {
  metrics.Record(kErrors, Label("code", error.code));
}

bool ServiceState::RemoveAsset(const std::string& id) {
  if (!backend.Remove(backend.Records().ForgetAsset(id))) return false;
  // A cached model can keep the file mapped, and so its space on the disk.
  cache.RemoveStartingWith(id);
  return true;
}

}  // namespace rasterd
