#pragma once
#include <nats/nats.h>

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/queue/cluster_options.h"

namespace rasterd {

// What --nats says, with the secret set apart.
struct NatsAddress {
  // Throws a usage Error, which does not quote the text.
  explicit NatsAddress(std::string_view urls);

  // "NATS at HOST is not available: CAUSE."
  [[nodiscard]] Error Unavailable(std::string_view cause) const;

  std::vector<std::string> servers;
  std::string user;  // a token, if there is no password
  std::string password;
  bool needs_tls = false;
};

struct NatsMessage {
  std::string subject;
  std::string data;
  std::string header_name;  // one at most, and only when sending
  std::string header_value;
  std::string reply;  // only when receiving
};

// One connection, which stays closed once it is lost. Thread-safe. Functions throw Error.
class NatsConnection {
 public:
  struct Retirer {
    void operator()(natsSubscription* subscription) const { connection->Retire(subscription); }
    const NatsConnection* connection;
  };
  using Subscription = std::unique_ptr<natsSubscription, Retirer>;

  NatsConnection(NatsAddress address, const ClusterOptions& options);

  [[nodiscard]] bool IsOpen() const;
  [[nodiscard]] const NatsAddress& Address() const { return address_; }

  void Publish(const NatsMessage& message, const std::string& reply = "") const;
  [[nodiscard]] std::string Request(const NatsMessage& message) const;
  // Nothing, if no answer came in time.
  [[nodiscard]] std::optional<std::string> TryRequest(const NatsMessage& message,
                                                      Milliseconds patience) const;
  // NATS drops requests without a word, as while it elects a leader. So this sends it again after
  // a short silence.
  struct Reply {
    std::string data;
    bool was_repeated = false;
  };
  [[nodiscard]] Reply Insist(const NatsMessage& message) const;
  // Sends many before it waits. The answers are in any order.
  [[nodiscard]] std::vector<std::string> RequestAll(std::span<const NatsMessage> messages) const;
  // The answers to one request, until there are `most` or a status ends them.
  [[nodiscard]] std::vector<NatsMessage> Collect(const NatsMessage& request, size_t most) const;
  // The same, but it sends the request again after a short silence, so it may give more.
  [[nodiscard]] std::vector<NatsMessage> CollectInsisting(const NatsMessage& request,
                                                          size_t most) const;

  // The result must not outlive this.
  [[nodiscard]] Subscription Subscribe(const std::string& subject) const;
  // Nothing, if no message came in time.
  [[nodiscard]] std::optional<NatsMessage> Listen(const Subscription& subscription,
                                                  Milliseconds patience) const;

 private:
  struct Retired {
    std::unique_ptr<natsSubscription, void (*)(natsSubscription*)> subscription;
    uint64_t received;  // messages, on the whole connection
  };

  void Retire(natsSubscription* subscription) const;
  void Require(natsStatus status) const;
  // Nothing for a status, such as "no messages".
  [[nodiscard]] std::optional<NatsMessage> AwaitAnswer(const Subscription& inbox) const;

  NatsAddress address_;
  mutable std::mutex mutex_;
  mutable std::vector<Retired> retired_;  // outlives the connection's reader
  std::unique_ptr<natsConnection, void (*)(natsConnection*)> connection_;
};

}  // namespace rasterd
