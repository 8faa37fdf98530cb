#pragma once
#include <string>
#include <vector>

#include "server/queue/nats/nats_connection.h"

namespace rasterd {

// The first two keep the last record of each key. The third keeps a message until it is
// acknowledged.
enum class Stream { kCatalog, kJobs, kWork };

// The names and settings of a cluster's streams and consumers. Functions throw Error.
class StreamLayout {
 public:
  // Each lane is a key of the work stream, with a consumer of its own.
  StreamLayout(const ClusterOptions& options, std::vector<std::string> lanes)
      : name_(options.name), replicas_(options.replicas), lanes_(std::move(lanes)) {}

  [[nodiscard]] std::string NameOf(Stream stream) const;
  [[nodiscard]] std::string PrefixOf(Stream stream) const;
  // As the API names it.
  [[nodiscard]] std::string ConsumerOf(const std::string& lane) const;

  // Creates what is absent, and returns when the catalog was made.
  [[nodiscard]] Milliseconds Prepare(const NatsConnection& connection) const;
  void CreateConsumer(const NatsConnection& connection, const std::string& lane) const;

 private:
  // Returns when it was made.
  [[nodiscard]] Milliseconds PrepareStream(const NatsConnection& connection, Stream stream) const;

  std::string name_;
  int replicas_;
  std::vector<std::string> lanes_;
};

}  // namespace rasterd
