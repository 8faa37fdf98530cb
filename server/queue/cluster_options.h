#pragma once
#include <memory>
#include <string>

#include "server/queue/queue.h"
#include "server/store/data_folder.h"
#include "server/store/store.h"

namespace rasterd {

// Where a cluster's servers are, and how to reach them. S3's credentials are in the environment.
struct ClusterOptions {
  std::string name;  // of its streams, and of its folder in the bucket
  std::string nats;  // URLs, with commas; they may hold a secret
  std::string s3;
  // Files, each of which may be empty.
  std::string nats_credentials;
  std::string nats_ca;
  std::string nats_certificate;
  std::string nats_key;
  std::string take_over;  // names the marks of a lost NATS, which are to leave the bucket
  int replicas = 1;       // of the streams, if they have to be created
  bool is_worker = false;
  bool has_gpu = false;
};

// Neither function needs its server to be there. `data` must outlive the store.
struct ClusterClients {
  std::unique_ptr<Queue> (*open_queue)(const ClusterOptions& options);
  std::unique_ptr<Store> (*open_store)(const ClusterOptions& options, const DataFolder& data);
};

// Only rasterd-cluster sets this: libcurl and libnats would slow the start of every command.
inline const ClusterClients* cluster_clients = nullptr;

}  // namespace rasterd
