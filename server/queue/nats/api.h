#pragma once
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "server/queue/nats/nats_connection.h"

// JetStream's requests and answers, which are JSON.
namespace rasterd {

NatsMessage ApiRequest(std::string_view verb, const std::string& object,
                       const nlohmann::json& body = {});

struct ApiAnswer {
  nlohmann::json json;
  int error = 0;  // one of those that were expected
};

// Both throw an Error for any error code but those named.
ApiAnswer ParseAnswer(const NatsConnection& connection, const std::string& text,
                      std::initializer_list<int> expected = {});
// For a request that may be sent twice.
ApiAnswer AskApi(const NatsConnection& connection, const NatsMessage& request,
                 std::initializer_list<int> expected = {});

}  // namespace rasterd
