#include "server/queue/nats/nats_connection.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace rasterd {
namespace {

// tests/e2e/test_cluster.py runs this, with a server.
TEST(NatsConnection, AnInboxMayGoWhileAnswersArrive) {
  const char* url = std::getenv("TEST_NATS");
  if (url == nullptr) GTEST_SKIP();
  const NatsConnection connection(NatsAddress(url), {});
  const std::string data(20'000, 'x');
  for (int round = 0; round < 5000; ++round) {
    const std::string name = "inbox." + std::to_string(round);
    const NatsConnection::Subscription inbox = connection.Subscribe(name);
    for (int answer = 0; answer < 6; ++answer) connection.Publish({name, data});
    ASSERT_EQ(connection.Listen(inbox, Milliseconds(60'000)).value_or(NatsMessage()).data, data);
  }
}

}  // namespace
}  // namespace rasterd
