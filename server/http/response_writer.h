#pragma once
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/serializer.hpp>
#include <functional>
#include <optional>

#include "server/http/message.h"
#include "server/http/transfer.h"

namespace rasterd {

// Writes one connection's answers, within the service's limits of time.
class ResponseWriter {
 public:
  // What the request decides of its answer.
  struct Terms {
    std::string request_id;
    unsigned version;  // as RequestReader gives it
    bool may_keep_alive;
    bool has_body;    // false for HEAD
    bool is_hurried;  // the client gets little time to read it
  };

  // All must outlive it.
  ResponseWriter(Connection& connection, beast::tcp_stream& stream, const Service& service)
      : connection_(connection), stream_(stream), service_(service) {}

  // Makes the headers, which go out with the first Send.
  void Begin(const HttpResponse& response, const Terms& terms);
  // Sends a part of the body, which may be empty only if it is the last. `done` is not called if
  // the client leaves or stalls.
  void Send(SharedBytes part, bool is_last, std::function<void()> done);

  [[nodiscard]] bool IsSending() const { return done_ != nullptr; }
  [[nodiscard]] bool KeepsAlive() const { return message_.keep_alive(); }

 private:
  void NextPiece();
  void Write();
  void OnWritten(const beast::error_code& error);

  Connection& connection_;
  beast::tcp_stream& stream_;
  const Service& service_;

  beast::http::response<beast::http::buffer_body> message_;
  std::optional<beast::http::response_serializer<beast::http::buffer_body>> serializer_;
  Clock::time_point start_;
  uint64_t sent_bytes_ = 0;
  bool is_hurried_ = false;

  SharedBytes part_;
  ByteView unsent_;  // of the part
  bool is_last_ = false;
  std::function<void()> done_;
};

}  // namespace rasterd
