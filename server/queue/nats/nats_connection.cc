#include "server/queue/nats/nats_connection.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/work_limits.h"
#include "server/queue/nats/faults.h"
#include "server/store/digest.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr int64_t kConnectMs = 3000;
constexpr int64_t kAnswerMs = 8000;
// How long each try waits. A pull gives up sooner, as the other lanes wait for it.
constexpr std::array<int64_t, 4> kRequestTriesMs = {500, 1000, 2000, 4500};
constexpr std::array<int64_t, 4> kPullTriesMs = {250, 250, 500, 1000};
constexpr int64_t kStragglerMs = 50;
constexpr int64_t kPingMs = 2000;
constexpr int kMostPingsOut = 3;
// Far below the backlog at which a server drops requests, or a client.
constexpr size_t kMostUnanswered = 256;

using OwnedMessage = std::unique_ptr<natsMsg, void (*)(natsMsg*)>;

std::string Unescaped(std::string_view text) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      curl_easy_unescape(nullptr, std::string(text).c_str(), 0, nullptr), curl_free);
  return plain.get();
}

// A password may hold a comma, so only one before a scheme parts two URLs.
std::string_view TakeUrl(std::string_view& urls) {
  const size_t next_scheme = urls.find("://", urls.find("://") + 1);
  const size_t comma = next_scheme == urls.npos ? urls.npos : urls.rfind(',', next_scheme);
  const std::string_view url = urls.substr(0, comma);
  urls.remove_prefix(comma == urls.npos ? urls.size() : comma + 1);
  return TrimSpaces(url);
}

OwnedMessage Compose(const NatsMessage& message, const std::string& reply) {
  natsMsg* made = nullptr;
  const natsStatus status =
      natsMsg_Create(&made, message.subject.c_str(), reply.empty() ? nullptr : reply.c_str(),
                     message.data.data(), static_cast<int>(message.data.size()));
  OwnedMessage owned(made, natsMsg_Destroy);
  if (status != NATS_OK || (!message.header_name.empty() &&
                            natsMsgHeader_Set(made, message.header_name.c_str(),
                                              message.header_value.c_str()) != NATS_OK)) {
    throw std::bad_alloc();
  }
  return owned;
}

// Destroys the message. Gives nothing for a status.
std::optional<NatsMessage> Take(natsMsg* message) {
  const OwnedMessage owned(message, natsMsg_Destroy);
  const char* status = nullptr;
  if (natsMsgHeader_Get(message, "Status", &status) == NATS_OK) return std::nullopt;
  const char* reply = natsMsg_GetReply(message);
  return NatsMessage{
      .subject = natsMsg_GetSubject(message),
      .data = {natsMsg_GetData(message), static_cast<size_t>(natsMsg_GetDataLength(message))},
      .reply = reply == nullptr ? "" : reply};
}

std::string NewInbox() { return "_INBOX." + RandomId(); }

// Two kinds of TLS server cannot be reached, and the library's words for that name neither.
std::string_view TlsHint(natsStatus status, std::string_view detail) {
  if (status == NATS_TIMEOUT) {
    return ". If the server has handshake_first, set that to auto: rasterd starts TLS only after "
           "the server's greeting";
  }
  const auto says = [&](std::string_view words) { return detail.find(words) != detail.npos; };
  if (NATS_VERSION_NUMBER < 0x030900 && status == NATS_SSL_ERROR &&
      (says("mismatch") || says("unrecognized name") || says("handshake failure") ||
       says("internal error"))) {
    return ". If the server chooses its certificate by the host's name (SNI), it cannot: "
           "libnats " NATS_VERSION_STRING " sends none";
  }
  return "";
}

}  // namespace

NatsAddress::NatsAddress(std::string_view urls) {
  // A secret that was read from a file often ends in a line break.
  urls = Trim(urls);
  do {
    std::string_view url = TakeUrl(urls);
    const std::string scheme = LowerCase(TakeUntil(url, "://"));
    if (const size_t at = url.rfind('@'); at != url.npos) {
      std::string_view secret = url.substr(0, at);
      user = Unescaped(TakeUntil(secret, ":"));
      password = Unescaped(secret);
      url.remove_prefix(at + 1);
    }
    if (url.ends_with('/')) url.remove_suffix(1);
    const size_t colon = url.ends_with(']') ? url.npos : url.rfind(':');
    if ((scheme != "nats" && scheme != "tls") || url.empty() ||
        url.find_first_of("/, ") != url.npos ||
        (colon != url.npos && !ParseNumber(url.substr(colon + 1), 1, 65535))) {
      throw Error(ErrorKind::kUnreadable, "usage",
                  "--nats takes nats://HOST:PORT or tls://HOST:PORT, or several with commas. "
                  "USER:PASSWORD@ or TOKEN@ may stand before the host.");
    }
    needs_tls |= scheme == "tls";
    servers.push_back(fmt::format("{}://{}", scheme, url));
  } while (!urls.empty());
}

Error NatsAddress::Unavailable(std::string_view cause) const {
  return Outage(fmt::format("NATS at {} is not available: {}.", fmt::join(servers, ", "), cause));
}

NatsConnection::NatsConnection(NatsAddress address, const ClusterOptions& options)
    : address_(std::move(address)), connection_(nullptr, natsConnection_Destroy) {
  // The library's last error has the details, such as why a certificate was refused.
  const auto require = [&](natsStatus status) {
    if (status == NATS_OK) return;
    const char* last = nats_GetLastError(nullptr);
    std::string_view detail = last == nullptr ? "" : last;
    TakeUntil(detail, "): ");
    if (detail.empty()) detail = natsStatus_GetText(status);
    throw address_.Unavailable(fmt::format("{}{}", detail, TlsHint(status, detail)));
  };
  natsOptions* set = nullptr;
  require(natsOptions_Create(&set));
  const std::unique_ptr<natsOptions, void (*)(natsOptions*)> owned(set, natsOptions_Destroy);
  std::vector<const char*> servers;
  for (const std::string& server : address_.servers) servers.push_back(server.c_str());
  require(natsOptions_SetServers(set, servers.data(), static_cast<int>(servers.size())));
  require(natsOptions_SetName(set, options.is_worker ? "rasterd worker" : "rasterd serve"));
  // Whoever connects anew checks the streams, and drops what it knew of them.
  require(natsOptions_SetAllowReconnect(set, false));
  require(natsOptions_SetFailRequestsOnDisconnect(set, true));
  require(natsOptions_SetTimeout(set, kConnectMs));
  require(natsOptions_SetWriteDeadline(set, kAnswerMs));
  require(natsOptions_SetPingInterval(set, kPingMs));
  require(natsOptions_SetMaxPingsOut(set, kMostPingsOut));
  require(natsOptions_SetSendAsap(set, true));
  // The default prints, which would break the log's format. The caller hears of it anyway.
  require(natsOptions_SetErrorHandler(
      set, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));

  if (!address_.password.empty()) {
    require(natsOptions_SetUserInfo(set, address_.user.c_str(), address_.password.c_str()));
  } else if (!address_.user.empty()) {
    require(natsOptions_SetToken(set, address_.user.c_str()));
  }
  if (!options.nats_credentials.empty()) {
    require(
        natsOptions_SetUserCredentialsFromFiles(set, options.nats_credentials.c_str(), nullptr));
  }
  if (address_.needs_tls || !options.nats_ca.empty() || !options.nats_certificate.empty()) {
    require(natsOptions_SetSecure(set, true));
  }
  if (!options.nats_ca.empty()) {
    require(natsOptions_LoadCATrustedCertificates(set, options.nats_ca.c_str()));
  }
  if (!options.nats_certificate.empty()) {
    const std::string& key = options.nats_key.empty() ? options.nats_certificate : options.nats_key;
    require(natsOptions_LoadCertificatesChain(set, options.nats_certificate.c_str(), key.c_str()));
  }
  natsConnection* opened = nullptr;
  require(natsConnection_Connect(&opened, set));
  connection_.reset(opened);
}

bool NatsConnection::IsOpen() const { return !natsConnection_IsClosed(connection_.get()); }

void NatsConnection::Require(natsStatus status) const {
  if (status == NATS_OK) return;
  throw address_.Unavailable(status == NATS_NO_RESPONDERS
                                 ? "JetStream does not answer. Start the server with -js"
                                 : natsStatus_GetText(status));
}

void NatsConnection::Publish(const NatsMessage& message, const std::string& reply) const {
  Require(natsConnection_PublishMsg(connection_.get(), Compose(message, reply).get()));
}

std::optional<std::string> NatsConnection::TryRequest(const NatsMessage& message,
                                                      Milliseconds patience) const {
  natsMsg* answer = nullptr;
  const natsStatus status = natsConnection_RequestMsg(&answer, connection_.get(),
                                                      Compose(message, "").get(), patience.count());
  if (status == NATS_TIMEOUT) return std::nullopt;
  Require(status);
  return Take(answer).value_or(NatsMessage()).data;
}

std::string NatsConnection::Request(const NatsMessage& message) const {
  if (auto answer = TryRequest(message, Milliseconds(kAnswerMs))) return std::move(*answer);
  throw address_.Unavailable(natsStatus_GetText(NATS_TIMEOUT));
}

NatsConnection::Reply NatsConnection::Insist(const NatsMessage& message) const {
  for (size_t i = 0; i < kRequestTriesMs.size(); ++i) {
    if (auto answer = TryRequest(message, Milliseconds(kRequestTriesMs[i]))) {
      return {std::move(*answer), i > 0};
    }
  }
  throw address_.Unavailable(natsStatus_GetText(NATS_TIMEOUT));
}

std::vector<std::string> NatsConnection::RequestAll(std::span<const NatsMessage> messages) const {
  if (messages.empty()) return {};
  if (messages.size() == 1) return {Request(messages[0])};
  const std::string name = NewInbox();
  const Subscription inbox = Subscribe(name);
  std::vector<std::string> answers;
  for (size_t sent = 0; answers.size() < messages.size();) {
    while (sent < std::min(messages.size(), answers.size() + kMostUnanswered)) {
      Publish(messages[sent++], name);
    }
    answers.push_back(AwaitAnswer(inbox).value_or(NatsMessage()).data);
  }
  return answers;
}

std::vector<NatsMessage> NatsConnection::Collect(const NatsMessage& request, size_t most) const {
  const std::string name = NewInbox();
  const Subscription inbox = Subscribe(name);
  Publish(request, name);
  std::vector<NatsMessage> answers;
  while (answers.size() < most) {
    std::optional<NatsMessage> answer = AwaitAnswer(inbox);
    if (!answer) break;
    answers.push_back(std::move(*answer));
  }
  return answers;
}

std::vector<NatsMessage> NatsConnection::CollectInsisting(const NatsMessage& request,
                                                          size_t most) const {
  const std::string name = NewInbox();
  const Subscription inbox = Subscribe(name);
  natsMsg* first = nullptr;
  natsStatus status = NATS_TIMEOUT;
  size_t tries = 0;
  while (status == NATS_TIMEOUT && tries < kPullTriesMs.size()) {
    Publish(request, name);
    status = natsSubscription_NextMsg(&first, inbox.get(), kPullTriesMs[tries++]);
  }
  Require(status);
  std::vector<NatsMessage> answers;
  for (std::optional<NatsMessage> answer = Take(first); answer;) {
    answers.push_back(std::move(*answer));
    answer = answers.size() < most ? Listen(inbox, Milliseconds(kPullTriesMs[0])) : std::nullopt;
  }
  if (tries == 1) return answers;
  // Each try may be answered, and a message that nobody reads waits a whole lease.
  natsMsg* late = nullptr;
  while (natsSubscription_NextMsg(&late, inbox.get(), kStragglerMs) == NATS_OK) {
    if (std::optional<NatsMessage> answer = Take(late)) answers.push_back(std::move(*answer));
  }
  return answers;
}

NatsConnection::Subscription NatsConnection::Subscribe(const std::string& subject) const {
  natsSubscription* made = nullptr;
  Require(natsConnection_SubscribeSync(&made, connection_.get(), subject.c_str()));
  return {made, Retirer{this}};
}

// The reader of libnats 3.4 holds no reference to the subscription that it hands a message to, so a
// late answer would corrupt the heap. Once it has counted a further message, it is done with this.
void NatsConnection::Retire(natsSubscription* subscription) const {
  natsSubscription_Unsubscribe(subscription);
  uint64_t received = 0;
  natsStatistics* statistics = nullptr;
  if (natsStatistics_Create(&statistics) != NATS_OK) return;
  natsConnection_GetStats(connection_.get(), statistics);
  natsStatistics_GetCounts(statistics, &received, nullptr, nullptr, nullptr, nullptr);
  natsStatistics_Destroy(statistics);
  const WorkScope uncounted({});
  const std::lock_guard lock(mutex_);
  std::erase_if(retired_, [&](const Retired& each) { return each.received < received; });
  retired_.push_back({{subscription, natsSubscription_Destroy}, received});
}

std::optional<NatsMessage> NatsConnection::Listen(const Subscription& subscription,
                                                  Milliseconds patience) const {
  natsMsg* message = nullptr;
  const natsStatus status =
      natsSubscription_NextMsg(&message, subscription.get(), patience.count());
  if (status == NATS_TIMEOUT) return std::nullopt;
  Require(status);
  return Take(message);
}

std::optional<NatsMessage> NatsConnection::AwaitAnswer(const Subscription& inbox) const {
  natsMsg* message = nullptr;
  Require(natsSubscription_NextMsg(&message, inbox.get(), kAnswerMs));
  return Take(message);
}

}  // namespace rasterd
