#pragma once
// Only server.cc includes this: each file that includes Beast adds half a minute to the build.
#include <fmt/core.h>

#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <memory>
#include <optional>
#include <set>

#include "core/import/text.h"
#include "server/http/problem.h"
#include "server/http/routes.h"
#include "server/http/service.h"
#include "server/store/digest.h"
#include "server/store/spool.h"
#include "server/system/log.h"

namespace rasterd {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

using Clock = std::chrono::steady_clock;

class Connection;

// What the connections share. Only the I/O thread touches it.
struct Clients {
  std::set<Connection*> connections;
  uint64_t body_bytes = 0;
  uint64_t requests = 0;
  std::string id_prefix = RandomId().substr(0, 8);
};

inline Clock::duration Ticks(Seconds time) {
  return std::chrono::duration_cast<Clock::duration>(time);
}

// One client. Its requests are read, run and answered in turn; it lives while a step is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::ip::tcp::socket socket, Service& service, Clients& clients)
      : service_(service),
        clients_(clients),
        stream_(std::move(socket)),
        timer_(stream_.get_executor()),
        spool_(service.workshop.data) {
    clients_.connections.insert(this);
    beast::error_code ignored;
    stream_.socket().set_option(asio::ip::tcp::no_delay(true), ignored);
  }

  ~Connection() {
    clients_.body_bytes -= body_bytes_;
    clients_.connections.erase(this);
  }

  void ReadHeaders() {
    Enter(State::kIdle);
    request_ = {.service = &service_};
    route_ = nullptr;
    parser_.emplace();
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(service_.options.body_limit);
    AllowToRead(0);
    http::async_read_header(stream_, buffer_, *parser_, Then(&Connection::OnHeaders));
  }

  [[nodiscard]] bool IsIdle() const { return state_ == State::kIdle && stream_.socket().is_open(); }
  [[nodiscard]] Clock::time_point Since() const { return since_; }

  // Tells that a job or batch may have changed.
  void Wake(const std::string& id) {
    if (request_.parameters.empty() || request_.parameters[0] != id) return;
    woken_ = true;
    if (state_ == State::kWaiting) timer_.cancel();
  }

  // For when the service starts to close.
  void WindDown() {
    if (state_ == State::kIdle) stream_.close();
    if (state_ == State::kWaiting) timer_.cancel();
  }

  // Ends the request in hand: with a 503 answer, if it is being rendered.
  void Abort() {
    if (state_ == State::kRendering) return Stop(ShuttingDown());
    if (state_ != State::kStoring) stream_.close();
  }

 private:
  enum class State { kIdle, kTransferring, kRendering, kStoring, kWaiting };
  using Step = void (Connection::*)(const beast::error_code&);

  static constexpr uint32_t kMostHeaderBytes = 32768;
  static constexpr size_t kReadBytes = 65536;
  static constexpr size_t kWriteBytes = size_t{4} << 20;
  // A body goes to a file once it is this large, or once all bodies together are.
  static constexpr size_t kLargeBody = size_t{8} << 20;
  static constexpr size_t kManyBodies = size_t{32} << 20;
  static constexpr double kLeastBytesPerSecond = 1024;
  static constexpr Seconds kLinger{5};
  static constexpr Seconds kLookAgain{1};
  static constexpr Seconds kCancelAgain{0.01};
  // For each piece of a transfer once the service is closing.
  static constexpr Seconds kLastWords{2};

  // Every step has a handler of this one type, so that Beast's templates are compiled once.
  struct Continuation {
    std::shared_ptr<Connection> connection;
    Step step;

    void operator()(const beast::error_code& error, size_t /*bytes*/ = 0) const {
      // Beast's way to say that a piece of a body is through.
      ((*connection).*step)(error == http::error::need_buffer ? beast::error_code() : error);
    }
  };
  Continuation Then(Step step) { return {shared_from_this(), step}; }

  void Enter(State state) {
    state_ = state;
    since_ = Clock::now();
  }

  // For the next step. A transfer earns time by its bytes, so a trickle runs out.
  [[nodiscard]] Clock::duration TimeAllowed(uint64_t bytes_so_far) const {
    const Seconds idle = service_.options.idle_timeout;
    const Seconds earned(static_cast<double>(bytes_so_far) / kLeastBytesPerSecond);
    const Seconds time = std::min(idle, idle + earned - Seconds(Clock::now() - since_));
    return Ticks(service_.closing ? std::min(time, kLastWords) : time);
  }

  void AllowToWrite(uint64_t bytes_so_far) { stream_.expires_after(TimeAllowed(bytes_so_far)); }

  // The stream's own timeout closes the socket, which would leave no way to answer.
  void AllowToRead(uint64_t bytes_so_far) {
    stream_.expires_never();
    is_reading_ = true;
    timer_.expires_after(TimeAllowed(bytes_so_far));
    timer_.async_wait(Then(&Connection::OnStalled));
  }

  void EndRead() {
    is_reading_ = false;
    timer_.cancel();
  }

  void OnStalled(const beast::error_code& error) {
    if (error || !is_reading_ || timer_.expiry() > Clock::now()) return;
    beast::error_code ignored;
    stream_.socket().cancel(ignored);
    // A read that is between two of its steps does not notice.
    timer_.expires_after(Ticks(kCancelAgain));
    timer_.async_wait(Then(&Connection::OnStalled));
  }

  // Runs `work` on another thread, and then `next` on this one.
  bool Delegate(TaskThreads& threads, std::function<void()> work, void (Connection::*next)()) {
    stop_ = {};
    const bool admitted = threads.TrySubmit(stop_.get_token(), std::move(work), [this, next] {
      asio::post(timer_.get_executor(), [this, next] { ((*std::exchange(self_, {})).*next)(); });
    });
    if (admitted) self_ = shared_from_this();
    return admitted;
  }

  // Reading a request.

  void OnHeaders(const beast::error_code& error) {
    EndRead();
    Enter(State::kTransferring);
    started_ = since_;
    const auto text = [](beast::string_view view) { return std::string(view.data(), view.size()); };
    request_.method = text(parser_->get().method_string());
    request_.SetTarget(text(parser_->get().target()));
    if (error) return OnReadError(error);
    for (const auto& field : parser_->get()) {
      request_.AddHeader(text(field.name_string()), text(field.value()));
    }

    Routing routing = FindRoute(request_);
    route_ = routing.route;
    if (route_ == nullptr) return Respond(std::move(routing.refusal));
    if (parser_->is_done()) return Dispatch();
    if (request_.method != "POST") return Fail(BadRequest("Only POST takes a body. Send none."));
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(kReadBytes);
    piece_.resize(kReadBytes);
    if (LowerCase(request_.Header("expect")) != "100-continue") return ReadBody({});
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    AllowToWrite(0);
    asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()),
                      Then(&Connection::ReadBody));
  }

  void ReadBody(const beast::error_code& error) {
    if (error) return;
    parser_->get().body() = {piece_.data(), piece_.size()};
    AllowToRead(body_bytes_);
    http::async_read_some(stream_, buffer_, *parser_, Then(&Connection::OnBody));
  }

  void OnBody(const beast::error_code& error) {
    EndRead();
    if (error) return OnReadError(error);
    const ByteView piece = ByteView(piece_).first(piece_.size() - parser_->get().body().size);
    body_bytes_ += piece.size();
    clients_.body_bytes += piece.size();
    if (clients_.body_bytes > service_.options.bodies_limit) {
      return Fail(Refuse(Refusal::kBusy, "The service holds too many uploads. Try again soon."));
    }
    try {
      spool_.Append(piece, clients_.body_bytes < kManyBodies ? kLargeBody : kReadBytes);
      if (!parser_->is_done()) return ReadBody({});
      request_.body = spool_.Take();
    } catch (const Error& failure) {
      return Fail(failure);
    }
    Dispatch();
  }

  void OnReadError(const beast::error_code& error) {
    if (error == asio::error::operation_aborted) {
      // Between requests there is nothing to answer.
      if (stream_.socket().is_open() && parser_->got_some()) Fail(TooSlow());
    } else if (error == http::error::body_limit) {
      Fail(Error(ErrorKind::kTooLarge, "body_too_large",
                 fmt::format("The body is larger than {} MiB, the service's --body-limit.",
                             service_.options.body_limit >> 20)));
    } else if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      Fail(Refuse(Refusal::kHeadersTooLarge,
                  fmt::format("The URL and headers are longer than {} bytes. Put the settings in a "
                              "scene.",
                              kMostHeaderBytes)));
    } else if (error.category() == make_error_code(http::error::bad_method).category() &&
               error != http::error::end_of_stream) {
      Fail(BadRequest(fmt::format("This is not a valid HTTP/1.1 request: {}.", error.message())));
    }
  }

  [[nodiscard]] Error TooSlow() const {
    if (service_.closing) return ShuttingDown();
    const std::string limit =
        fmt::format("{} s, the service's --idle-timeout", service_.options.idle_timeout.count());
    return Refuse(Refusal::kTooSlow,
                  parser_->is_header_done()
                      ? fmt::format("The body paused for {}, or came at under {} bytes a second. "
                                    "Check its Content-Length, and send it again.",
                                    limit, kLeastBytesPerSecond)
                      : fmt::format("The headers did not end within {}. Send them again.", limit));
  }

  // Running it.

  void Dispatch() {
    if (route_->thread == Route::Thread::kIo) return Respond(Handle(*route_, request_, {}));
    const bool renders = route_->thread == Route::Thread::kRender;
    stop_reason_.reset();
    woken_ = false;
    response_ = {.status = 500};
    if (!Delegate(
            renders ? service_.renders : service_.storage,
            [this] { response_ = Handle(*route_, request_, stop_.get_token()); },
            &Connection::OnHandled)) {
      return Fail(Refuse(Refusal::kBusy,
                         fmt::format("{} requests are waiting, the service's --queue-limit. Try "
                                     "again soon.",
                                     service_.options.queue_limit)));
    }
    Enter(renders ? State::kRendering : State::kStoring);
    if (renders) Watch(service_.options.timeout, &Connection::OnDeadline);
  }

  // Until Unwatch, waits for the time to pass and for the client to leave.
  void Watch(Seconds time, Step on_time) {
    timer_.expires_after(Ticks(time));
    timer_.async_wait(Then(on_time));
    stream_.socket().async_wait(asio::socket_base::wait_read, Then(&Connection::OnReadable));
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
    if (buffer_.size() >= kReadBytes) return;
    const auto room = buffer_.prepare(kReadBytes - buffer_.size());
    const ssize_t count =
        recv(stream_.socket().native_handle(), room.data(), room.size(), MSG_DONTWAIT);
    if (count > 0 || (count < 0 && errno == EAGAIN)) {
      buffer_.commit(std::max<ssize_t>(count, 0));
      stream_.socket().async_wait(asio::socket_base::wait_read, Then(&Connection::OnReadable));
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
    Watch(std::min(left, kLookAgain), &Connection::OnWaited);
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
    request_.body = {};
    spool_.Clear();
    piece_ = Bytes();
    clients_.body_bytes -= std::exchange(body_bytes_, 0);

    message_ = {};
    message_.result(response_.status);
    if (parser_->is_header_done()) message_.version(parser_->get().version());
    // HTTP/1.0 has no chunks: there, closing the connection ends a stream.
    const bool has_chunks = response_.stream && message_.version() > 10;
    message_.keep_alive(parser_->is_done() && parser_->keep_alive() && !service_.closing &&
                        (has_chunks || !response_.stream));
    if (!response_.content_type.empty()) {
      message_.set(http::field::content_type, response_.content_type);
    }
    if (!response_.stream && response_.status != 204 && response_.status != 304) {
      message_.content_length(response_.body.view.size());
    }
    message_.set("X-Content-Type-Options", "nosniff");
    message_.set("X-Request-Id", id);
    for (const auto& [name, value] : response_.headers) message_.set(name, value);
    if (request_.method == "HEAD") response_ = {};
    if (response_.stream && has_chunks) message_.chunked(true);
    serializer_.emplace(message_);
    sent_bytes_ = 0;
    unsent_ = response_.body.view;
    NextPiece({});
  }

  void NextPiece(const beast::error_code& error) {
    if (error) return;
    if (serializer_->is_done()) return OnAnswered();
    if (unsent_.empty() && response_.stream) {
      Delegate(
          service_.storage, [this] { Pull(); }, &Connection::OnPulled);
      return;
    }
    const ByteView piece = unsent_.first(std::min(unsent_.size(), kWriteBytes));
    response_.body.Evict(response_.body.view.first(response_.body.view.size() - unsent_.size()));
    unsent_ = unsent_.subspan(piece.size());
    sent_bytes_ += piece.size();
    message_.body() = {piece.empty() ? nullptr : const_cast<uint8_t*>(piece.data()), piece.size(),
                       !unsent_.empty() || response_.stream != nullptr};
    Write();
  }

  void Write() {
    AllowToWrite(sent_bytes_);
    http::async_write_some(stream_, *serializer_, WriteStep{shared_from_this()});
  }

  struct WriteStep {
    std::shared_ptr<Connection> connection;

    void operator()(const beast::error_code& error, size_t /*bytes*/) const {
      if (error == http::error::need_buffer) return connection->NextPiece({});
      if (error || connection->serializer_->is_done()) return connection->NextPiece(error);
      connection->Write();
    }
  };

  void Pull() {
    try {
      std::optional<SharedBytes> piece = response_.stream();
      if (!piece) response_.stream = nullptr;
      response_.body = std::move(piece).value_or(SharedBytes());
    } catch (const std::exception&) {
      LogCurrentError("An answer was cut short");
      response_.status = 500;
    }
  }

  void OnPulled() {
    unsent_ = response_.body.view;
    if (response_.status != 500) NextPiece({});
  }

  void OnAnswered() {
    response_ = {};
    if (message_.keep_alive() && !service_.closing) return ReadHeaders();
    beast::error_code ignored;
    stream_.socket().shutdown(asio::socket_base::shutdown_send, ignored);
    if (parser_->is_done()) return;
    stream_.expires_after(Ticks(service_.closing ? kLastWords : kLinger));
    buffer_.clear();
    DiscardInput({});
  }

  // Closing with unread input resets the connection, and the client would lose the answer.
  void DiscardInput(const beast::error_code& error) {
    if (error) return;
    stream_.async_read_some(buffer_.prepare(kReadBytes), Then(&Connection::DiscardInput));
  }

  Service& service_;
  Clients& clients_;
  beast::tcp_stream stream_;
  asio::steady_timer timer_;
  beast::flat_buffer buffer_{2 * kReadBytes};
  State state_ = State::kIdle;
  Clock::time_point since_;
  Clock::time_point started_;

  std::optional<http::request_parser<http::buffer_body>> parser_;
  bool is_reading_ = false;
  Bytes piece_;
  Spool spool_;
  uint64_t body_bytes_ = 0;  // this connection's share of all

  // While `self_` is set, another thread reads the first two and writes the third.
  const Route* route_ = nullptr;
  HttpRequest request_;
  HttpResponse response_;

  std::shared_ptr<Connection> self_;
  std::stop_source stop_;
  std::optional<Error> stop_reason_;
  bool woken_ = false;

  http::response<http::buffer_body> message_;
  std::optional<http::response_serializer<http::buffer_body>> serializer_;
  ByteView unsent_;  // of the response's body
  uint64_t sent_bytes_ = 0;
};

}  // namespace rasterd
