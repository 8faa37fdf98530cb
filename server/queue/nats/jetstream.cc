#include "server/queue/nats/jetstream.h"

#include <fmt/core.h>
#include <nettle/base64.h>

#include <thread>

#include "server/queue/nats/api.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

using Json = nlohmann::json;

// Fewer records than this are read one by one, which saves making a consumer.
constexpr uint64_t kLeastBulk = 16;
constexpr size_t kBulkPage = 512;
// For the answer to a request whose loss time mends.
constexpr Milliseconds kGlance(250);

// Replicas of NATS 2.11 and later answer so while an earlier write is on its way to them: one to
// the same key, or one with the same Nats-Msg-Id.
constexpr int kKeyInFlight = 10164;
constexpr int kIdInFlight = 10158;
constexpr int kMostInFlightTries = 10;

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

NatsMessage PullRequest(const std::string& consumer, size_t most) {
  return ApiRequest("CONSUMER.MSG.NEXT", consumer, {{"batch", most}, {"no_wait", true}});
}

}  // namespace

JetStream::JetStream(const ClusterOptions& options, std::vector<std::string> lanes)
    : options_(options), address_(options.nats), layout_(options, std::move(lanes)) {}

std::shared_ptr<const NatsConnection> JetStream::Connection() {
  const std::lock_guard lock(mutex_);
  outage_.ThrowIfAny();
  try {
    if (!connection_ || !connection_->IsOpen()) {
      is_prepared_ = false;
      connection_ = std::make_shared<const NatsConnection>(address_, options_);
      ++connections_;
    }
    if (!is_prepared_) created_ = layout_.Prepare(*connection_);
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

std::optional<StreamRecord> JetStream::Fetch(Stream stream, const Json& query) {
  const ApiAnswer answer = With([&](const NatsConnection& connection) {
    return AskApi(connection, ApiRequest("STREAM.MSG.GET", layout_.NameOf(stream), query),
                  {JSNoMessageFoundErr});
  });
  if (answer.error != 0) return std::nullopt;
  const Json& message = answer.json.at("message");
  return StreamRecord{message.value("subject", "").substr(layout_.PrefixOf(stream).size()),
                      FromBase64(message.value("data", "")), message.at("seq")};
}

std::optional<StreamRecord> JetStream::Get(Stream stream, const std::string& key) {
  return Fetch(stream, {{"last_by_subj", layout_.PrefixOf(stream) + key}});
}

std::optional<StreamRecord> JetStream::At(Stream stream, uint64_t sequence) {
  return Fetch(stream, {{"seq", sequence}});
}

std::optional<StreamRecord> JetStream::Next(Stream stream, const std::string& subjects,
                                            uint64_t after) {
  return Fetch(stream, {{"seq", after + 1}, {"next_by_subj", subjects}});
}

bool JetStream::Replace(Stream stream, const StreamRecord& record) {
  const NatsMessage message = {layout_.PrefixOf(stream) + record.key, record.data,
                               "Nats-Expected-Last-Subject-Sequence",
                               std::to_string(record.sequence)};
  bool was_repeated = false;
  for (int tries = 0; tries < kMostInFlightTries; ++tries) {
    const int error = With([&](const NatsConnection& connection) {
      const NatsConnection::Reply reply = connection.Insist(message);
      was_repeated |= reply.was_repeated;
      return ParseAnswer(connection, reply.data, {JSStreamWrongLastSequenceErr, kKeyInFlight})
          .error;
    });
    if (error == 0) return true;
    if (error == JSStreamWrongLastSequenceErr) {
      // It may have lost to its own first copy.
      return was_repeated && Get(stream, record.key).value_or(StreamRecord()).data == record.data;
    }
    // Nothing was compared, and the other write may yet fail.
    std::this_thread::sleep_for(Milliseconds(1 << tries));
  }
  throw address_.Unavailable("its replicas do not finish an earlier write");
}

bool JetStream::Append(Stream stream, const StreamRecord& record) {
  return With([&](const NatsConnection& connection) {
    const std::string answer =
        connection.Request({layout_.PrefixOf(stream) + record.key, record.data,
                            "Nats-Expected-Last-Sequence", std::to_string(record.sequence)});
    return ParseAnswer(connection, answer, {JSStreamWrongLastSequenceErr, kKeyInFlight}).error == 0;
  });
}

void JetStream::PutAll(Stream stream, std::span<const StreamRecord> records, bool once) {
  std::vector<NatsMessage> messages;
  for (const StreamRecord& record : records) {
    messages.push_back({layout_.PrefixOf(stream) + record.key, record.data});
    if (!once) continue;
    messages.back().header_name = "Nats-Msg-Id";
    messages.back().header_value = record.data;
  }
  With([&](const NatsConnection& connection) {
    for (const std::string& answer : connection.RequestAll(messages)) {
      // Should the twin in flight fail, that is a lost message like any other.
      ParseAnswer(connection, answer, {kIdInFlight});
    }
  });
}

void JetStream::Delete(Stream stream, std::span<const uint64_t> sequences) {
  std::vector<NatsMessage> requests;
  for (const uint64_t sequence : sequences) {
    requests.push_back(ApiRequest("STREAM.MSG.DELETE", layout_.NameOf(stream),
                                  {{"seq", sequence}, {"no_erase", true}}));
  }
  With([&](const NatsConnection& connection) {
    for (const std::string& answer : connection.RequestAll(requests)) {
      ParseAnswer(connection, answer,
                  {JSSequenceNotFoundErr, JSStreamMsgDeleteFailed, JSNoMessageFoundErr});
    }
  });
}

JetStream::End JetStream::EndOf(Stream stream) {
  return With([&](const NatsConnection& connection) {
    const Json info = AskApi(connection, ApiRequest("STREAM.INFO", layout_.NameOf(stream))).json;
    const Json& state = info.at("state");
    End end = {{connections_, info.value("created", "")}, state.at("last_seq")};
    if (const int64_t most = info.at("config").value("max_bytes", int64_t{0}); most > 0) {
      end.room = std::max<int64_t>(most - state.at("bytes").get<int64_t>(), 0);
    }
    return end;
  });
}

std::vector<Delivery> JetStream::DeliveriesOf(Stream stream,
                                              std::vector<NatsMessage> messages) const {
  std::vector<Delivery> deliveries;
  for (NatsMessage& message : messages) {
    // $JS.ACK.STREAM.CONSUMER.DELIVERIES.SEQUENCE.(three more). The longer form has two more
    // tokens before the stream.
    std::string_view receipt = message.reply;
    const int before = std::ranges::count(receipt, '.') > 8 ? 6 : 4;
    for (int i = 0; i < before; ++i) TakeUntil(receipt, ".");
    const bool is_first = TakeUntil(receipt, ".") == "1";
    const uint64_t sequence = std::stoull(std::string(TakeUntil(receipt, ".")));
    deliveries.push_back({{message.subject.substr(layout_.PrefixOf(stream).size()),
                           std::move(message.data), sequence},
                          std::move(message.reply),
                          is_first});
  }
  return deliveries;
}

void JetStream::ReadInBulk(Stream stream, uint64_t& position, uint64_t end,
                           const std::function<void(const StreamRecord&)>& visit) {
  const std::string name = layout_.NameOf(stream);
  const Json request = {{"stream_name", name},
                        {"config",
                         {{"deliver_policy", "by_start_sequence"},
                          {"opt_start_seq", position + 1},
                          {"ack_policy", "none"},
                          {"mem_storage", true},
                          {"num_replicas", 1},
                          {"inactive_threshold", std::chrono::nanoseconds(kLease).count()}}}};
  With([&](const NatsConnection& connection) {
    const std::string consumer =
        name + "." +
        AskApi(connection, ApiRequest("CONSUMER.CREATE", name, request)).json.value("name", "");
    while (position < end) {
      const size_t most = std::min<uint64_t>(kBulkPage, end - position);
      const std::vector<Delivery> page =
          DeliveriesOf(stream, connection.Collect(PullRequest(consumer, most), most));
      if (page.empty()) break;
      for (const Delivery& delivery : page) {
        visit(delivery.record);
        position = delivery.record.sequence;
      }
    }
    std::ignore = connection.TryRequest(ApiRequest("CONSUMER.DELETE", consumer), kGlance);
  });
}

void JetStream::Read(Stream stream, uint64_t& position, uint64_t end,
                     const std::function<void(const StreamRecord&)>& visit) {
  if (position + kLeastBulk <= end) ReadInBulk(stream, position, end, visit);
  // A consumer may lag behind its stream, so only the stream can tell that nothing is left.
  while (position < end) {
    const std::optional<StreamRecord> record = Next(stream, ">", position);
    if (record) visit(*record);
    position = record ? record->sequence : end;
  }
}

std::vector<Delivery> JetStream::Pull(const std::string& lane, size_t most) {
  // A consumer that finds one of its messages gone from the stream answers only the next pull.
  return DeliveriesOf(Stream::kWork, With([&](const NatsConnection& connection) {
                        return connection.CollectInsisting(
                            PullRequest(layout_.ConsumerOf(lane), most), most);
                      }));
}

JetStream::Consumer JetStream::ConsumerOf(const std::string& lane) {
  return With([&](const NatsConnection& connection) {
    const Json info =
        AskApi(connection, ApiRequest("CONSUMER.INFO", layout_.ConsumerOf(lane))).json;
    return Consumer{
        info.at("delivered").at("stream_seq"), info.at("ack_floor").at("stream_seq"),
        info.at("delivered").at("consumer_seq"),
        info.at("num_pending").get<uint64_t>() + info.at("num_ack_pending").get<uint64_t>()};
  });
}

JetStream::LaneContent JetStream::ContentOf(const std::string& lane) {
  const std::string subject = layout_.PrefixOf(Stream::kWork) + lane;
  return With([&](const NatsConnection& connection) {
    const Json state = AskApi(connection, ApiRequest("STREAM.INFO", layout_.NameOf(Stream::kWork),
                                                     {{"subjects_filter", subject}}))
                           .json.at("state");
    return LaneContent{state.value("subjects", Json::object()).value(subject, uint64_t{0}),
                       state.at("last_seq")};
  });
}

std::optional<StreamRecord> JetStream::NextInLane(const std::string& lane, uint64_t after) {
  return Next(Stream::kWork, layout_.PrefixOf(Stream::kWork) + lane, after);
}

void JetStream::RemakeConsumer(const std::string& lane) {
  With([&](const NatsConnection& connection) {
    AskApi(connection, ApiRequest("CONSUMER.DELETE", layout_.ConsumerOf(lane)),
           {JSConsumerNotFoundErr});
    layout_.CreateConsumer(connection, lane);
  });
}

void JetStream::Acknowledge(const std::string& receipt) {
  Connection()->Publish({receipt, "+ACK"});
}

void JetStream::ReportProgress(const std::string& receipt) {
  Connection()->Publish({receipt, "+WPI"});
}

void JetStream::GiveBack(const std::string& receipt) {
  std::ignore = Connection()->TryRequest({receipt, "-NAK"}, kGlance);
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
