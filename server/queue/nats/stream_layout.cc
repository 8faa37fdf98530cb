#include "server/queue/nats/stream_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "server/queue/nats/api.h"
#include "server/queue/nats/faults.h"
#include "server/queue/nats/records.h"

namespace rasterd {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormat = "rasterd cluster 1";
constexpr std::array<const char*, 3> kStreamNames = {"catalog", "jobs", "work"};
// JetStream's error code, which Debian 12's libnats has no name for.
constexpr int kMaxBytesRequired = 10113;

// For an account that wants a size for each stream. The three leave a quarter of it to others.
int64_t StreamBytes(const NatsConnection& connection, int replicas) {
  const Json account = AskApi(connection, ApiRequest("INFO", "")).json;
  const Json::json_pointer tier(fmt::format("/tiers/R{}/limits", replicas));
  const Json limits = account.contains(tier) ? account[tier] : account.at("limits");
  int64_t bytes = int64_t{1} << 30;
  for (const int64_t limit : {limits.value("max_storage", int64_t{0}) / (int64_t{4} * replicas),
                              limits.value("storage_max_stream_bytes", int64_t{0})}) {
    if (limit > 0) bytes = std::min(bytes, limit);
  }
  return bytes;
}

ApiAnswer CreateStream(const NatsConnection& connection, Json config) {
  const auto request = [&] { return ApiRequest("STREAM.CREATE", config.at("name"), config); };
  ApiAnswer answer = ParseAnswer(connection, connection.Request(request()), {kMaxBytesRequired});
  if (answer.error == 0) return answer;
  config["max_bytes"] = StreamBytes(connection, config.at("num_replicas"));
  // By default a full stream drops its oldest records.
  config["discard"] = "new";
  return ParseAnswer(connection, connection.Request(request()));
}

}  // namespace

std::string StreamLayout::NameOf(Stream stream) const {
  return fmt::format("{}-{}", name_, kStreamNames[static_cast<size_t>(stream)]);
}

std::string StreamLayout::PrefixOf(Stream stream) const {
  return fmt::format("{}.{}.", name_, kStreamNames[static_cast<size_t>(stream)]);
}

std::string StreamLayout::ConsumerOf(const std::string& lane) const {
  return NameOf(Stream::kWork) + "." + lane;
}

Milliseconds StreamLayout::PrepareStream(const NatsConnection& connection, Stream stream) const {
  const std::string name = NameOf(stream);
  ApiAnswer info = AskApi(connection, ApiRequest("STREAM.INFO", name), {JSStreamNotFoundErr});
  if (info.error != 0) {
    const bool is_work = stream == Stream::kWork;
    info = CreateStream(connection, {{"name", name},
                                     {"description", kFormat},
                                     {"subjects", Json::array({PrefixOf(stream) + ">"})},
                                     {"storage", "file"},
                                     {"num_replicas", replicas_},
                                     {"retention", is_work ? "workqueue" : "limits"},
                                     {"max_msgs_per_subject", is_work ? -1 : 1}});
  }
  if (const std::string found = info.json.at("config").value("description", ""); found != kFormat) {
    throw Misfit(
        fmt::format("The NATS stream {} has the format \"{}\", and this release reads \"{}\". Run "
                    "the release that made it, or choose another name with --cluster.",
                    name, found, kFormat));
  }
  // NATS 2.9 takes an expected last sequence of 0 for no condition at all.
  if (stream == Stream::kCatalog && info.json.at("state").at("last_seq") == 0) {
    AskApi(connection, {PrefixOf(stream) + "start"});
  }
  return ParseTimestamp(info.json.value("created", "")).value_or(Milliseconds());
}

Milliseconds StreamLayout::Prepare(const NatsConnection& connection) const {
  const Milliseconds created = PrepareStream(connection, Stream::kCatalog);
  for (const Stream stream : {Stream::kJobs, Stream::kWork}) {
    std::ignore = PrepareStream(connection, stream);
  }
  // Asking each consumer would make every process wait for any one that has no leader.
  const Json known = AskApi(connection, ApiRequest("CONSUMER.NAMES", NameOf(Stream::kWork)))
                         .json.value("consumers", Json());
  for (const std::string& lane : lanes_) {
    if (std::count(known.begin(), known.end(), lane) == 0) CreateConsumer(connection, lane);
  }
  return created;
}

void StreamLayout::CreateConsumer(const NatsConnection& connection, const std::string& lane) const {
  // Deliveries have no limit, since an outage causes them too. A job's record counts the deaths.
  const Json request = {{"stream_name", NameOf(Stream::kWork)},
                        {"config",
                         {{"durable_name", lane},
                          {"filter_subject", PrefixOf(Stream::kWork) + lane},
                          {"ack_policy", "explicit"},
                          {"ack_wait", std::chrono::nanoseconds(kLease).count()},
                          {"max_deliver", -1},
                          {"max_ack_pending", -1}}}};
  AskApi(connection, ApiRequest("CONSUMER.DURABLE.CREATE", ConsumerOf(lane), request));
}

}  // namespace rasterd
