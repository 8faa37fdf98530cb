#include "server/queue/nats/jetstream.h"

#include <fmt/core.h>
#include <nettle/base64.h>

#include <array>
#include <nlohmann/json.hpp>

#include "server/queue/nats/records.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

using Json = nlohmann::json;

constexpr std::array<const char*, 3> kStreamNames = {"catalog", "jobs", "work"};
// Fewer records than this are read one by one, which saves making a consumer.
constexpr uint64_t kLeastBulk = 16;
constexpr size_t kBulkPage = 512;

constexpr int64_t Nanoseconds(std::chrono::nanoseconds time) { return time.count(); }

NatsMessage Api(std::string_view verb, const std::string& object, std::string body = "") {
  return {fmt::format("$JS.API.{}.{}", verb, object), std::move(body)};
}

std::string FromBase64(const std::string& text) {
  std::string bytes(BASE64_DECODE_LENGTH(text.size()), '\0');
  size_t size = bytes.size();
  base64_decode_ctx decoder;
  base64_decode_init(&decoder);
  base64_decode_update(&decoder, &size, reinterpret_cast<uint8_t*>(bytes.data()), text.size(),
                       text.data());
  bytes.resize(size);
  return bytes;
}

// From $JS.ACK.STREAM.CONSUMER.DELIVERIES.SEQUENCE.(three more). The longer form has two more
// tokens before the stream.
uint64_t SequenceIn(std::string_view receipt) {
  const int before = std::ranges::count(receipt, '.') > 8 ? 7 : 5;
  for (int i = 0; i < before; ++i) TakeUntil(receipt, ".");
  return std::stoull(std::string(TakeUntil(receipt, ".")));
}

}  // namespace

struct JetStream::Answer {
  Json json;
  bool failed = false;
};

JetStream::JetStream(const ClusterOptions& options, std::vector<std::string> lanes)
    : options_(options), address_(options.nats), lanes_(std::move(lanes)) {}

std::string JetStream::NameOf(Stream stream) const {
  return fmt::format("{}-{}", options_.name, kStreamNames[static_cast<size_t>(stream)]);
}

std::string JetStream::PrefixOf(Stream stream) const {
  return fmt::format("{}.{}.", options_.name, kStreamNames[static_cast<size_t>(stream)]);
}

JetStream::Answer JetStream::Parse(const std::string& text,
                                   std::initializer_list<int> expected) const {
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw address_.Unavailable("its answer is not JetStream's");
  const bool failed = json.contains("error");
  if (failed && std::ranges::count(expected, json["error"].value("err_code", 0)) == 0) {
    throw address_.Unavailable(json["error"].value("description", ""));
  }
  return {std::move(json), failed};
}

void JetStream::PrepareStream(const NatsConnection& connection, Stream stream) {
  const std::string name = NameOf(stream);
  const std::string format = fmt::format("rasterd cluster {}", kFormat);
  Answer info = Parse(connection.Request(Api("STREAM.INFO", name)), {JSStreamNotFoundErr});
  if (info.failed) {
    const bool is_work = stream == Stream::kWork;
    const Json config = {{"name", name},
                         {"description", format},
                         {"subjects", Json::array({PrefixOf(stream) + ">"})},
                         {"storage", "file"},
                         {"num_replicas", options_.replicas},
                         {"retention", is_work ? "workqueue" : "limits"},
                         {"max_msgs_per_subject", is_work ? -1 : 1}};
    info = Parse(connection.Request(Api("STREAM.CREATE", name, config.dump())));
  }
  if (const std::string found = info.json.at("config").value("description", ""); found != format) {
    throw Misfit(
        fmt::format("The NATS stream {} has the format \"{}\", and this release reads \"{}\". Run "
                    "the release that made it, or choose another name with --cluster.",
                    name, found, format));
  }
  if (stream != Stream::kCatalog) return;
  created_ = ParseTimestamp(info.json.value("created", "")).value_or(Milliseconds());
  // NATS 2.9 takes an expected last sequence of 0 for no condition at all.
  if (info.json.at("state").at("last_seq") == 0) {
    std::ignore = Parse(connection.Request({PrefixOf(stream) + "start"}));
  }
}

void JetStream::Prepare(const NatsConnection& connection) {
  for (const Stream stream : {Stream::kCatalog, Stream::kJobs, Stream::kWork}) {
    PrepareStream(connection, stream);
  }
  // Asking each consumer would make every process wait for any one that has no leader.
  const Json known = Parse(connection.Request(Api("CONSUMER.NAMES", NameOf(Stream::kWork))))
                         .json.value("consumers", Json());
  for (const std::string& lane : lanes_) {
    if (std::count(known.begin(), known.end(), lane) != 0) continue;
    const std::string name = NameOf(Stream::kWork) + "." + lane;
    // Deliveries have no limit, since an outage causes them too. A job's record counts the deaths.
    const Json request = {{"stream_name", NameOf(Stream::kWork)},
                          {"config",
                           {{"durable_name", lane},
                            {"filter_subject", PrefixOf(Stream::kWork) + lane},
                            {"ack_policy", "explicit"},
                            {"ack_wait", Nanoseconds(kLease)},
                            {"max_deliver", -1},
                            {"max_ack_pending", -1}}}};
    std::ignore = Parse(connection.Request(Api("CONSUMER.DURABLE.CREATE", name, request.dump())));
  }
}

std::shared_ptr<const NatsConnection> JetStream::Connection() {
  const std::lock_guard lock(mutex_);
  outage_.ThrowIfAny();
  try {
    if (!connection_ || !connection_->IsOpen()) {
      is_prepared_ = false;
      connection_ = std::make_shared<const NatsConnection>(address_, options_);
      ++connections_;
    }
    if (!is_prepared_) Prepare(*connection_);
    is_prepared_ = true;
  } catch (const Error& error) {
    outage_.Keep(error);
    throw;
  }
  return connection_;
}

template <class Use>
auto JetStream::With(const Use& use) {
  const std::shared_ptr<const NatsConnection> connection = Connection();
  try {
    return use(*connection);
  } catch (const Error&) {
    is_prepared_ = false;
    throw;
  }
}

std::optional<StreamRecord> JetStream::Fetch(Stream stream, const std::string& query) {
  const Answer answer = With([&](const NatsConnection& connection) {
    return Parse(connection.Request(Api("STREAM.MSG.GET", NameOf(stream), query)),
                 {JSNoMessageFoundErr});
  });
  if (answer.failed) return std::nullopt;
  const Json& message = answer.json.at("message");
  return StreamRecord{message.value("subject", "").substr(PrefixOf(stream).size()),
                      FromBase64(message.value("data", "")), message.at("seq")};
}

std::optional<StreamRecord> JetStream::Get(Stream stream, const std::string& key) {
  return Fetch(stream, Json{{"last_by_subj", PrefixOf(stream) + key}}.dump());
}

bool JetStream::PutIf(Stream stream, const StreamRecord& record, const char* condition) {
  return With([&](const NatsConnection& connection) {
    const std::string answer = connection.Request(
        {PrefixOf(stream) + record.key, record.data, condition, std::to_string(record.sequence)});
    return !Parse(answer, {JSStreamWrongLastSequenceErr}).failed;
  });
}

bool JetStream::Replace(Stream stream, const StreamRecord& record) {
  return PutIf(stream, record, "Nats-Expected-Last-Subject-Sequence");
}

bool JetStream::Append(Stream stream, const StreamRecord& record) {
  return PutIf(stream, record, "Nats-Expected-Last-Sequence");
}

void JetStream::PutAll(Stream stream, std::span<const StreamRecord> records, bool once) {
  std::vector<NatsMessage> messages;
  for (const StreamRecord& record : records) {
    messages.push_back({PrefixOf(stream) + record.key, record.data});
    if (!once) continue;
    messages.back().header_name = "Nats-Msg-Id";
    messages.back().header_value = record.data;
  }
  With([&](const NatsConnection& connection) {
    for (const std::string& answer : connection.RequestAll(messages)) std::ignore = Parse(answer);
  });
}

void JetStream::Delete(Stream stream, std::span<const uint64_t> sequences) {
  std::vector<NatsMessage> requests;
  for (const uint64_t sequence : sequences) {
    requests.push_back(Api("STREAM.MSG.DELETE", NameOf(stream),
                           Json{{"seq", sequence}, {"no_erase", true}}.dump()));
  }
  With([&](const NatsConnection& connection) {
    for (const std::string& answer : connection.RequestAll(requests)) {
      std::ignore =
          Parse(answer, {JSSequenceNotFoundErr, JSStreamMsgDeleteFailed, JSNoMessageFoundErr});
    }
  });
}

JetStream::End JetStream::EndOf(Stream stream) {
  return With([&](const NatsConnection& connection) {
    const Json info = Parse(connection.Request(Api("STREAM.INFO", NameOf(stream)))).json;
    return End{{connections_, info.value("created", "")}, info.at("state").at("last_seq")};
  });
}

std::vector<Delivery> JetStream::PullFrom(Stream stream, const std::string& consumer, size_t most) {
  const NatsMessage request = Api("CONSUMER.MSG.NEXT", NameOf(stream) + "." + consumer,
                                  Json{{"batch", most}, {"no_wait", true}}.dump());
  std::vector<Delivery> deliveries;
  for (NatsMessage& message :
       With([&](const NatsConnection& connection) { return connection.Collect(request, most); })) {
    const uint64_t sequence = SequenceIn(message.reply);
    deliveries.push_back(
        {{message.subject.substr(PrefixOf(stream).size()), std::move(message.data), sequence},
         std::move(message.reply)});
  }
  return deliveries;
}

void JetStream::ReadInBulk(Stream stream, uint64_t& position, uint64_t end,
                           const std::function<void(const StreamRecord&)>& visit) {
  const Json request = {{"stream_name", NameOf(stream)},
                        {"config",
                         {{"deliver_policy", "by_start_sequence"},
                          {"opt_start_seq", position + 1},
                          {"ack_policy", "none"},
                          {"mem_storage", true},
                          {"num_replicas", 1},
                          {"inactive_threshold", Nanoseconds(kLease)}}}};
  const std::string consumer = With([&](const NatsConnection& connection) {
    return Parse(connection.Request(Api("CONSUMER.CREATE", NameOf(stream), request.dump())))
        .json.value("name", "");
  });
  while (position < end) {
    const std::vector<Delivery> page =
        PullFrom(stream, consumer, std::min<uint64_t>(kBulkPage, end - position));
    if (page.empty()) break;
    for (const Delivery& delivery : page) {
      visit(delivery.record);
      position = delivery.record.sequence;
    }
  }
  std::ignore = Connection()->Request(Api("CONSUMER.DELETE", NameOf(stream) + "." + consumer));
}

void JetStream::Read(Stream stream, uint64_t& position, uint64_t end,
                     const std::function<void(const StreamRecord&)>& visit) {
  if (position + kLeastBulk <= end) ReadInBulk(stream, position, end, visit);
  // A consumer may lag behind its stream, so only the stream can tell that nothing is left.
  while (position < end) {
    const std::optional<StreamRecord> record =
        Fetch(stream, Json{{"seq", position + 1}, {"next_by_subj", ">"}}.dump());
    if (record) visit(*record);
    position = record ? record->sequence : end;
  }
}

std::vector<Delivery> JetStream::Pull(const std::string& lane, size_t most) {
  return PullFrom(Stream::kWork, lane, most);
}

JetStream::Backlog JetStream::BacklogOf(const std::string& lane) {
  return With([&](const NatsConnection& connection) {
    const Json info =
        Parse(connection.Request(Api("CONSUMER.INFO", NameOf(Stream::kWork) + "." + lane))).json;
    return Backlog{info.at("num_pending"), info.at("num_ack_pending")};
  });
}

void JetStream::Acknowledge(const std::string& receipt) {
  Connection()->Publish({receipt, "+ACK"});
}

void JetStream::ReportProgress(const std::string& receipt) {
  Connection()->Publish({receipt, "+WPI"});
}

void JetStream::GiveBack(const std::string& receipt) {
  std::ignore = Connection()->Request({receipt, "-NAK"});
}

void JetStream::Hint(const std::string& topic, const std::string& text) {
  Connection()->Publish({fmt::format("{}.hint.{}", options_.name, topic), text});
}

void JetStream::Listen(const std::string& topic, const std::stop_token& stop,
                       const std::function<void(const std::string&)>& hear) {
  const std::shared_ptr<const NatsConnection> connection = Connection();
  const NatsConnection::Subscription hints =
      connection->Subscribe(fmt::format("{}.hint.{}", options_.name, topic));
  while (!stop.stop_requested()) {
    if (const auto hint = connection->Listen(hints, Milliseconds(200))) hear(hint->data);
  }
}

}  // namespace rasterd
