#pragma once
// Only server.cc includes this: each file that includes Beast adds half a minute to the build.
#include <fmt/core.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/vector_body.hpp>
#include <boost/beast/http/write.hpp>
#include <memory>
#include <optional>
#include <set>

#include "core/import/text.h"
#include "server/http/log.h"
#include "server/http/problem.h"
#include "server/http/render_threads.h"
#include "server/http/routes.h"
#include "server/http/server.h"

namespace rasterd {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

class Connection;

// What the connections share. Only the I/O thread touches it.
struct Service {
  explicit Service(const ServerOptions& server_options)
      : options(server_options), renders(options.renders, options.threads, options.queue_limit) {}

  const ServerOptions& options;
  std::set<Connection*> connections;
  uint64_t body_bytes = 0;
  bool closing = false;
  RenderThreads renders;
};

inline std::chrono::steady_clock::duration Ticks(Seconds time) {
  return std::chrono::duration_cast<std::chrono::steady_clock::duration>(time);
}

// One client. Its requests are read, run and answered in turn; it lives while a step is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::ip::tcp::socket socket, Service& service)
      : service_(service), stream_(std::move(socket)), deadline_(stream_.get_executor()) {
    service_.connections.insert(this);
    beast::error_code ignored;
    stream_.socket().set_option(asio::ip::tcp::no_delay(true), ignored);
  }

  ~Connection() {
    CountBodyBytes(0);
    service_.connections.erase(this);
  }

  void ReadHeaders() {
    state_ = State::kIdle;
    if (service_.closing) return;
    request_ = {};
    parser_.emplace();
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(service_.options.body_limit);
    Allow(service_.options.idle_timeout);
    http::async_read_header(stream_, buffer_, *parser_, Then(&Connection::OnHeaders));
  }

  void CloseIfIdle() {
    if (state_ == State::kIdle) stream_.close();
  }

  // Ends the request in hand: with a 503 answer, if it is being rendered.
  void Abort() {
    if (state_ != State::kRendering) return stream_.close();
    Stop(ShuttingDown());
  }

 private:
  enum class State { kIdle, kTransferring, kRendering };
  using Step = void (Connection::*)(const beast::error_code&);
  using ResponseBody = http::span_body<const uint8_t>;

  static constexpr uint32_t kMostHeaderBytes = 32768;
  static constexpr size_t kReadBytes = 65536;
  static constexpr Seconds kLinger{5};
  // For each piece of a transfer once the service is closing.
  static constexpr Seconds kLastWords{2};

  static Error ShuttingDown() {
    return Refuse(Refusal::kShuttingDown, "The service is shutting down. Send the request again.");
  }

  // Every step has a handler of this one type, so that Beast's templates are compiled once.
  struct Continuation {
    std::shared_ptr<Connection> connection;
    Step step;

    void operator()(const beast::error_code& error, size_t /*bytes*/ = 0) const {
      ((*connection).*step)(error);
    }
  };
  Continuation Then(Step step) { return {shared_from_this(), step}; }

  void Allow(Seconds time) {
    stream_.expires_after(Ticks(service_.closing ? std::min(time, kLastWords) : time));
  }

  void CountBodyBytes(uint64_t bytes) {
    service_.body_bytes += bytes - std::exchange(body_bytes_, bytes);
  }

  void OnHeaders(const beast::error_code& error) {
    state_ = State::kTransferring;
    started_ = std::chrono::steady_clock::now();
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
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(kReadBytes);
    if (parser_->is_done() || LowerCase(request_.Header("expect")) != "100-continue") {
      return ReadBody({});
    }
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()),
                      Then(&Connection::ReadBody));
  }

  void ReadBody(const beast::error_code& error) {
    if (error) return OnReadError(error);
    CountBodyBytes(parser_->get().body().size());
    if (body_bytes_ != 0 && service_.body_bytes > service_.options.bodies_limit) {
      return Fail(Refuse(Refusal::kBusy, "The service holds too many uploads. Try again soon."));
    }
    if (parser_->is_done()) return Dispatch();
    Allow(service_.options.idle_timeout);
    http::async_read_some(stream_, buffer_, *parser_, Then(&Connection::ReadBody));
  }

  void OnReadError(const beast::error_code& error) {
    if (error == http::error::body_limit) {
      Fail(Error(ErrorKind::kTooLarge, "body_too_large",
                 fmt::format("The body is larger than {} MiB, the service's --body-limit.",
                             service_.options.body_limit >> 20)));
    } else if (error == http::error::header_limit) {
      Fail(Refuse(Refusal::kHeadersTooLarge,
                  fmt::format("The URL and headers are longer than {} bytes. Put the settings in a "
                              "scene.",
                              kMostHeaderBytes)));
    } else if (error.category() == make_error_code(http::error::bad_method).category() &&
               error != http::error::end_of_stream) {
      Fail(BadRequest(fmt::format("This is not a valid HTTP/1.1 request: {}.", error.message())));
    }
  }

  void Dispatch() {
    request_.body = SharedBytes::Own(std::move(parser_->get().body()));
    if (route_->thread == Route::Thread::kIo) return Respond(Handle(*route_, request_, {}));

    stop_ = {};
    stop_reason_.reset();
    response_ = {};
    const bool admitted = service_.renders.TrySubmit(
        stop_.get_token(),
        [this, stop = stop_.get_token()] { response_ = Handle(*route_, request_, stop); },
        [this] { asio::post(deadline_.get_executor(), [this] { OnRendered(); }); });
    if (!admitted) {
      return Fail(Refuse(Refusal::kBusy,
                         fmt::format("{} requests are waiting, the service's --queue-limit. Try "
                                     "again soon.",
                                     service_.options.queue_limit)));
    }
    state_ = State::kRendering;
    self_while_rendering_ = shared_from_this();
    deadline_.expires_after(Ticks(service_.options.timeout));
    deadline_.async_wait(Then(&Connection::OnDeadline));
    stream_.socket().async_wait(asio::socket_base::wait_read, Then(&Connection::OnReadable));
  }

  void OnDeadline(const beast::error_code& error) {
    if (error || state_ != State::kRendering) return;
    Stop(Error(ErrorKind::kStopped, "deadline_exceeded",
               fmt::format("The render took longer than {} s, the service's --timeout.",
                           service_.options.timeout.count())));
  }

  // During a render, a socket becomes readable when its client leaves, or sends ahead.
  void OnReadable(const beast::error_code& error) {
    if (error || state_ != State::kRendering) return;
    const auto room = buffer_.prepare(kReadBytes);
    const ssize_t count =
        recv(stream_.socket().native_handle(), room.data(), room.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
      return Stop(Error(ErrorKind::kUnreadable, "client_left",
                        "The client closed the connection before the answer."));
    }
    buffer_.commit(std::max<ssize_t>(count, 0));
    if (buffer_.size() < kReadBytes) {
      stream_.socket().async_wait(asio::socket_base::wait_read, Then(&Connection::OnReadable));
    }
  }

  void Stop(const Error& reason) {
    if (!stop_.request_stop()) return;
    stop_reason_ = reason;
    service_.renders.FinishStopped();
  }

  void OnRendered() {
    const auto self = std::move(self_while_rendering_);
    deadline_.cancel();
    beast::error_code ignored;
    stream_.socket().cancel(ignored);
    const bool succeeded = response_.status < 400 && !response_.content_type.empty();
    Respond(stop_reason_ && !succeeded ? ProblemResponse(*stop_reason_) : std::move(response_));
  }

  void Fail(const Error& error) { Respond(ProblemResponse(error)); }

  void Respond(HttpResponse response) {
    state_ = State::kTransferring;
    response_ = std::move(response);
    LogAnswer(request_, response_,
              Seconds(std::chrono::steady_clock::now() - started_).count() * 1000);
    request_.body = {};
    parser_->get().body() = Bytes();
    CountBodyBytes(0);

    message_ = {};
    message_.result(response_.status);
    if (parser_->is_header_done()) message_.version(parser_->get().version());
    message_.keep_alive(parser_->is_done() && parser_->keep_alive() && !service_.closing);
    message_.set(http::field::content_type, response_.content_type);
    message_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response_.headers) message_.set(name, value);
    const ByteView body = response_.body.view;
    message_.content_length(body.size());
    if (request_.method != "HEAD") message_.body() = {body.data(), body.size()};
    serializer_.emplace(message_);
    Write({});
  }

  void Write(const beast::error_code& error) {
    if (error) return;
    if (!serializer_->is_done()) {
      Allow(service_.options.idle_timeout);
      return http::async_write_some(stream_, *serializer_, Then(&Connection::Write));
    }
    response_ = {};
    if (message_.keep_alive()) return ReadHeaders();
    beast::error_code ignored;
    stream_.socket().shutdown(asio::socket_base::shutdown_send, ignored);
    if (parser_->is_done()) return;
    Allow(kLinger);
    DiscardInput({});
  }

  // Closing with unread input resets the connection, and the client would lose the answer.
  void DiscardInput(const beast::error_code& error) {
    if (!error)
      stream_.async_read_some(buffer_.prepare(kReadBytes), Then(&Connection::DiscardInput));
  }

  Service& service_;
  beast::tcp_stream stream_;
  asio::steady_timer deadline_;
  beast::flat_buffer buffer_;
  State state_ = State::kIdle;
  std::chrono::steady_clock::time_point started_;

  std::optional<http::request_parser<http::vector_body<uint8_t, Bytes::allocator_type>>> parser_;
  uint64_t body_bytes_ = 0;  // this connection's share of the service's

  // While the state is kRendering, these three belong to the render thread.
  const Route* route_ = nullptr;
  HttpRequest request_;
  HttpResponse response_;

  std::shared_ptr<Connection> self_while_rendering_;
  std::stop_source stop_;
  std::optional<Error> stop_reason_;

  http::response<ResponseBody> message_;
  std::optional<http::response_serializer<ResponseBody>> serializer_;
};

}  // namespace rasterd
