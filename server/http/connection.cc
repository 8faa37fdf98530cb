#include "server/http/connection.h"

#include <fmt/core.h>
#include <netinet/tcp.h>

#include <boost/asio/post.hpp>

#include "core/base/work_limits.h"
#include "server/http/crowding.h"
#include "server/http/problem.h"
#include "server/http/request_reader.h"
#include "server/http/response_writer.h"
#include "server/http/routing.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

// For a provisional answer, in case no word of a change comes.
constexpr Seconds kLookAgain{1};

class HttpConnection final : public Connection {
 public:
  HttpConnection(asio::ip::tcp::socket socket, Service& service, Clients& clients)
      : service_(service),
        clients_(clients),
        stream_(std::move(socket)),
        timer_(stream_.get_executor()),
        reader_(*this, stream_, service, clients, request_),
        writer_(*this, stream_, service) {
    clients_.connections.insert(this);
    beast::error_code ignored;
    stream_.socket().set_option(asio::ip::tcp::no_delay(true), ignored);
  }

  ~HttpConnection() override {
    clients_.connections.erase(this);
    if (is_evicted_) --clients_.evicted;
  }

  void AwaitRequest() {
    Enter(State::kIdle);
    request_ = {.service = &service_};
    route_ = nullptr;
    reader_.ReadHeaders([this](const std::optional<Error>& refusal) { OnHeaders(refusal); });
  }

  [[nodiscard]] bool IsIdle() const override {
    return state_ == State::kIdle && stream_.socket().is_open();
  }

  [[nodiscard]] Standing Stand() const override {
    if (is_evicted_ || self_) return {};
    if (state_ == State::kWaiting) return {Awaits::kJob, started_};
    return {Awaits::kClient, since_, reader_.HoldsBody(), response_.held != nullptr};
  }

  void NoteProgress(size_t bytes) override {
    since_ = std::min(Clock::now(), since_ + Ticks(TimeEarned(bytes)));
  }

  bool IsStillReceiving(Seconds within) override {
    tcp_info info = {};
    socklen_t size = sizeof(info);
    if (!writer_.IsSending() ||
        getsockopt(stream_.socket().native_handle(), IPPROTO_TCP, TCP_INFO, &info, &size) != 0) {
      return false;
    }
    const std::chrono::milliseconds pause(info.tcpi_last_data_sent);
    if (pause >= within) return false;
    since_ = Clock::now() - pause;
    return true;
  }

  void Evict() override {
    is_evicted_ = true;
    ++clients_.evicted;
    if (state_ == State::kWaiting) {
      Unwatch();
      return response_.error ? Fail(Crowded()) : Respond(std::move(response_));
    }
    if (!reader_.GiveUp()) stream_.close();
  }

  void Wake(const std::string& id) override {
    if (request_.parameters.empty() || request_.parameters[0] != id) return;
    woken_ = true;
    if (state_ == State::kWaiting) timer_.cancel();
  }

  void WindDown() override {
    if (state_ == State::kIdle) stream_.close();
    if (state_ == State::kWaiting) timer_.cancel();
  }

  void Abort() override {
    if (state_ == State::kRendering || state_ == State::kStoring) return Stop(ShuttingDown());
    stop_.request_stop();  // a stream may be waiting for the store
    stream_.close();
  }

 private:
  enum class State { kIdle, kTransferring, kRendering, kStoring, kWaiting };
  using Step = Continuation<HttpConnection>::Step;

  Continuation<HttpConnection> Then(Step step) { return {*this, this, step}; }

  void Enter(State state) {
    state_ = state;
    since_ = Clock::now();
  }

  // Runs `work` on another thread, and then `next` on this one.
  bool Delegate(TaskThreads& threads, std::function<void()> work, void (HttpConnection::*next)()) {
    stop_ = {};
    const bool admitted = threads.TrySubmit(stop_.get_token(), std::move(work), [this, next] {
      asio::post(timer_.get_executor(), [this, next] {
        --clients_.at_work;
        ((*std::exchange(self_, {})).*next)();
      });
    });
    if (!admitted) return false;
    self_ = {shared_from_this(), this};
    ++clients_.at_work;
    return true;
  }

  // Reading a request.

  void OnHeaders(const std::optional<Error>& refusal) {
    Enter(State::kTransferring);
    started_ = since_;
    if (refusal) return Fail(*refusal);
    Routing routing = FindRoute(request_);
    route_ = routing.route;
    if (route_ == nullptr) return Respond(std::move(routing.refusal));
    if (reader_.IsComplete()) return Dispatch();
    reader_.ReadBody(
        [this](const std::optional<Error>& error) { error ? Fail(*error) : Dispatch(); });
  }

  // Running it.

  void Dispatch() {
    if (route_->thread == Route::Thread::kIo) return Respond(Handle(*route_, request_, {}));
    if (clients_.at_work >= clients_.limit + kSpareConnections / 2) return Fail(Crowded());
    const bool renders = route_->thread == Route::Thread::kRender;
    TaskThreads& others =
        route_->thread == Route::Thread::kProbe ? service_.probes : service_.storage;
    stop_reason_.reset();
    woken_ = false;
    response_ = {.status = 500};
    if (!Delegate(
            renders ? service_.renders : others,
            [this] { response_ = Handle(*route_, request_, stop_.get_token()); },
            &HttpConnection::OnHandled)) {
      return Fail(Refuse(Refusal::kBusy,
                         fmt::format("{} requests are waiting, the service's --queue-limit. Try "
                                     "again soon.",
                                     service_.options.queue_limit)));
    }
    Enter(renders ? State::kRendering : State::kStoring);
    if (renders) Watch(service_.options.timeout, &HttpConnection::OnDeadline);
  }

  // Until Unwatch, waits for the time to pass and for the client to leave.
  void Watch(Seconds time, Step on_time) {
    timer_.expires_after(Ticks(time));
    timer_.async_wait(Then(on_time));
    stream_.socket().async_wait(asio::socket_base::wait_read, Then(&HttpConnection::OnReadable));
  }

  void Unwatch() {
    timer_.cancel();
    beast::error_code ignored;
    stream_.socket().cancel(ignored);
  }

  void OnDeadline(const beast::error_code& error) {
    if (error || state_ != State::kRendering) return;
    Stop(Error(ErrorKind::kStopped, "deadline_exceeded",
               fmt::format("The render took longer than {} s, the service's --timeout.",
                           service_.options.timeout.count())));
  }

  // A watched socket becomes readable when its client leaves, or sends ahead.
  void OnReadable(const beast::error_code& error) {
    if (error || (state_ != State::kRendering && state_ != State::kWaiting)) return;
    const RequestReader::Ahead ahead = reader_.ReadAhead();
    if (ahead == RequestReader::Ahead::kNoRoom) return;
    if (ahead == RequestReader::Ahead::kRead) {
      stream_.socket().async_wait(asio::socket_base::wait_read, Then(&HttpConnection::OnReadable));
    } else if (state_ == State::kWaiting) {
      Unwatch();
      Respond(std::move(response_));
    } else {
      Stop(Error(ErrorKind::kUnreadable, "client_left",
                 "The client closed the connection before the answer."));
    }
  }

  void Stop(const Error& reason) {
    if (!stop_.request_stop()) return;
    stop_reason_ = reason;
    service_.renders.FinishStopped();
  }

  void OnHandled() {
    Unwatch();
    if (stop_reason_ && response_.status >= 400) return Fail(*stop_reason_);
    const Seconds left = response_.wait - Seconds(Clock::now() - started_);
    // A refusal that more waiting might have lifted.
    if (left > Seconds(0) && service_.closing && response_.error) return Fail(ShuttingDown());
    if (left <= Seconds(0) || service_.closing) return Respond(std::move(response_));
    if (woken_) return Dispatch();
    Enter(State::kWaiting);
    Watch(std::min(left, kLookAgain), &HttpConnection::OnWaited);
  }

  void OnWaited(const beast::error_code& /*cancelled_or_not*/) {
    if (state_ != State::kWaiting) return;
    Unwatch();
    Dispatch();
  }

  // Answering it.

  void Fail(const Error& error) { Respond(ProblemResponse(error)); }

  // The client's own, if it is fit for a header and a log.
  std::string RequestId() {
    const std::string_view given = request_.Header("x-request-id");
    const bool is_plain = std::ranges::all_of(given, [](char c) { return c > ' ' && c < 127; });
    if (!given.empty() && given.size() <= 128 && is_plain) return std::string(given);
    return fmt::format("{}-{}", clients_.id_prefix, ++clients_.requests);
  }

  void Respond(HttpResponse response) {
    Enter(State::kTransferring);
    response_ = std::move(response);
    const std::string id = RequestId();
    service_.RecordAnswer(request_, route_ != nullptr ? route_->path : "", id, response_,
                          since_ - started_);
    reader_.DropBody();
    const bool has_body = request_.method != "HEAD";
    const bool may_keep_alive = reader_.MayKeepAlive() && !service_.closing && !is_evicted_;
    writer_.Begin(response_, {id, reader_.Version(), may_keep_alive, has_body, is_evicted_});
    if (!has_body) response_ = {};
    SendBody();
  }

  // What is in hand of it, after fetching more of a stream if there is nothing.
  void SendBody() {
    if (response_.stream && response_.body.view.empty()) {
      Delegate(
          service_.storage, [this] { Pull(); }, &HttpConnection::OnPulled);
      return;
    }
    SharedBytes piece = std::exchange(response_.body, {});
    const bool is_last = !response_.stream && response_.rest.empty();
    if (!response_.rest.empty()) {
      response_.body = std::move(response_.rest.front());
      response_.rest.pop_front();
    }
    writer_.Send(std::move(piece), is_last,
                 [this, is_last] { is_last ? OnAnswered() : SendBody(); });
  }

  void Pull() {
    try {
      const WorkScope scope({stop_.get_token()});
      std::optional<SharedBytes> piece = response_.stream();
      if (!piece) response_.stream = nullptr;
      response_.body = std::move(piece).value_or(SharedBytes());
    } catch (const std::exception&) {
      LogCurrentError("An answer was cut short");
      response_.status = 500;
    }
  }

  void OnPulled() {
    if (response_.status != 500) SendBody();
  }

  void OnAnswered() {
    response_ = {};
    if (is_evicted_) return;
    if (writer_.KeepsAlive() && !service_.closing) return AwaitRequest();
    beast::error_code ignored;
    stream_.socket().shutdown(asio::socket_base::shutdown_send, ignored);
    if (reader_.MayHaveMoreInput()) reader_.DiscardInput();
  }

  Service& service_;
  Clients& clients_;
  beast::tcp_stream stream_;
  asio::steady_timer timer_;
  State state_ = State::kIdle;
  Clock::time_point since_;
  Clock::time_point started_;

  // While `self_` is set, another thread reads the first two and writes the third.
  const Route* route_ = nullptr;
  HttpRequest request_;
  HttpResponse response_;

  std::shared_ptr<HttpConnection> self_;
  std::stop_source stop_;
  std::optional<Error> stop_reason_;
  bool woken_ = false;
  bool is_evicted_ = false;

  RequestReader reader_;
  ResponseWriter writer_;
};

}  // namespace

void StartConnection(asio::ip::tcp::socket socket, Service& service, Clients& clients) {
  std::make_shared<HttpConnection>(std::move(socket), service, clients)->AwaitRequest();
}

}  // namespace rasterd
