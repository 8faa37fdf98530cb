#pragma once
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <functional>
#include <optional>

#include "server/http/message.h"
#include "server/http/transfer.h"
#include "server/store/spool.h"

namespace rasterd {

// Reads one connection's requests, within the service's limits of size and time.
class RequestReader {
 public:
  // Gets the Error to answer with, if there is one. It is not called if nobody is left to answer.
  using Done = std::function<void(const std::optional<Error>& refusal)>;

  // All must outlive it. What is read goes into `request`.
  RequestReader(Connection& connection, beast::tcp_stream& stream, Service& service,
                Clients& clients, HttpRequest& request);
  ~RequestReader();

  void ReadHeaders(Done done);
  void ReadBody(Done done);
  // Frees the body, and its share of the limit on all bodies.
  void DropBody();
  [[nodiscard]] bool HoldsBody() const { return body_bytes_ != 0; }
  // If a request has begun to arrive, frees its body, soon refuses it, and returns true.
  bool GiveUp();

  // Whether the request has been read to its end.
  [[nodiscard]] bool IsComplete() const { return parser_->is_done() && !is_malformed_; }
  [[nodiscard]] bool MayKeepAlive() const { return IsComplete() && parser_->keep_alive(); }
  // 10 for HTTP/1.0, and 11 for HTTP/1.1.
  [[nodiscard]] unsigned Version() const {
    return parser_->is_header_done() ? parser_->get().version() : 11;
  }

  // Keeps what a readable socket holds for the next request. Does not wait.
  enum class Ahead { kRead, kNoRoom, kClientLeft };
  Ahead ReadAhead();

  // Closing with unread input resets the connection, and the client would lose the answer.
  [[nodiscard]] bool MayHaveMoreInput() const;
  void DiscardInput();

 private:
  using Next = Continuation<RequestReader>;

  Next Then(Next::Step step) { return {connection_, this, step}; }
  [[nodiscard]] size_t StepBytes() const;
  void ParseHeaders();
  bool SkipEmptyLines();
  void ReleaseBody();
  void AllowToRead();
  void EndRead();
  void OnStalled(const beast::error_code& error);
  void OnHeaders(const beast::error_code& error);
  void ReadPiece(const beast::error_code& error);
  void OnPiece(const beast::error_code& error);
  void OnError(const beast::error_code& error);
  [[nodiscard]] Error TooSlow() const;
  [[nodiscard]] Error TooLong() const;
  void Discard(const beast::error_code& error);
  void Finish(const std::optional<Error>& refusal);

  Connection& connection_;
  beast::tcp_stream& stream_;
  Service& service_;
  Clients& clients_;
  HttpRequest& request_;

  Done done_;
  Clock::time_point start_;
  asio::steady_timer timer_;
  bool is_reading_ = false;
  bool is_given_up_ = false;
  bool is_malformed_ = false;  // so nothing that follows can be trusted to be a request
  size_t skipped_bytes_ = 0;   // of empty lines before this request
  beast::flat_buffer buffer_;
  std::optional<beast::http::request_parser<beast::http::buffer_body>> parser_;
  Bytes piece_;
  Spool spool_;
  uint64_t body_bytes_ = 0;  // this connection's share of all
};

}  // namespace rasterd
