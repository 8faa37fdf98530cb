#include "server/queue/nats/api.h"

#include <fmt/core.h>

#include <algorithm>

namespace rasterd {

NatsMessage ApiRequest(std::string_view verb, const std::string& object,
                       const nlohmann::json& body) {
  return {fmt::format("$JS.API.{}{}{}", verb, object.empty() ? "" : ".", object),
          body.is_null() ? "" : body.dump()};
}

ApiAnswer ParseAnswer(const NatsConnection& connection, const std::string& text,
                      std::initializer_list<int> expected) {
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object()) throw connection.Address().Unavailable("its answer is not JetStream's");
  if (!json.contains("error")) return {std::move(json)};
  const int error = json["error"].value("err_code", 0);
  if (std::ranges::count(expected, error) == 0) {
    throw connection.Address().Unavailable(json["error"].value("description", ""));
  }
  return {std::move(json), error};
}

ApiAnswer AskApi(const NatsConnection& connection, const NatsMessage& request,
                 std::initializer_list<int> expected) {
  return ParseAnswer(connection, connection.Insist(request).data, expected);
}

}  // namespace rasterd
