#include "server/queue/service_state.h"

#include "server/queue/sqlite_queue.h"
#include "server/store/disk_store.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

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
    : RenderResources(options.asset_roots, options.memory_limit, options.cache_size),
      data(options.data_folder, options.cluster ? Role::kGuest : role),
      backend(options.cluster ? cluster_clients->open_queue(*options.cluster)
                              : OpenSqliteQueue(data, role),
              options.cluster ? cluster_clients->open_store(*options.cluster, data)
                              : OpenDiskStore(data),
              options.store_limit) {
  if (role == Role::kOwner) options.cluster ? GreetServers(backend) : backend.AdoptAssets();
}

bool ServiceState::HasAsset(const std::string& id, Scrutiny scrutiny) const {
  return backend.HasAsset(id, scrutiny);
}

std::optional<SharedBytes> ServiceState::ReadAsset(const std::string& id) const {
  const AssetReads::Reader reader(asset_reads, id);
  return backend.GetAsset(id);
}

void ServiceState::CountError(const Error& error) {
  metrics.Record(kErrors, Label("code", error.code));
}

}  // namespace rasterd
