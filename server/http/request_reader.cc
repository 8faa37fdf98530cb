#include "server/http/request_reader.h"

#include <fmt/core.h>

#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>

#include "core/base/text.h"
#include "server/http/crowding.h"
#include "server/http/problem.h"
#include "server/http/request_head.h"

namespace rasterd {
namespace {

namespace http = beast::http;

constexpr uint32_t kMostHeaderBytes = 32768;
constexpr size_t kReadBytes = 65536;
// Past this many connections, each reads in small steps: its buffers are outside the memory limit.
constexpr size_t kManyConnections = 96;
constexpr size_t kSmallReadBytes = 2048;
// A body goes to a file once it is this large, or once all bodies together are.
constexpr size_t kLargeBody = size_t{8} << 20;
constexpr size_t kManyBodies = size_t{32} << 20;
constexpr Seconds kLinger{5};
constexpr Seconds kCancelAgain{0.01};

// Beast lets a quoted extension hold a line feed, where a proxy may take the chunk to start.
void CheckChunk(uint64_t /*size*/, beast::string_view extensions, beast::error_code& error) {
  if (extensions.find('\n') != beast::string_view::npos) error = http::error::bad_chunk_extension;
}

std::string_view TextOf(const beast::flat_buffer& buffer) {
  return {static_cast<const char*>(buffer.data().data()), buffer.size()};
}

Error UnwantedBody() { return BadRequest("Only POST takes a body. Send none."); }

}  // namespace

RequestReader::RequestReader(Connection& connection, beast::tcp_stream& stream, Service& service,
                             Clients& clients, HttpRequest& request)
    : connection_(connection),
      stream_(stream),
      service_(service),
      clients_(clients),
      request_(request),
      timer_(stream.get_executor()),
      buffer_(2 * kReadBytes),
      spool_(service.state.data) {}

RequestReader::~RequestReader() { clients_.body_bytes -= body_bytes_; }

size_t RequestReader::StepBytes() const {
  return clients_.connections.size() > kManyConnections ? kSmallReadBytes : kReadBytes;
}

void RequestReader::ReadHeaders(Done done) {
  done_ = std::move(done);
  start_ = Clock::now();
  skipped_bytes_ = 0;
  ParseHeaders();
}

void RequestReader::ParseHeaders() {
  parser_.emplace();
  parser_->header_limit(kMostHeaderBytes);
  parser_->body_limit(service_.options.body_limit);
  AllowToRead();
  http::async_read_header(stream_, buffer_, *parser_, Then(&RequestReader::OnHeaders));
}

// Some clients end a body with a line end that they do not count (RFC 9112, section 2.2).
bool RequestReader::SkipEmptyLines() {
  const std::string_view text = TextOf(buffer_);
  const size_t count = std::min(text.find_first_not_of("\r\n"), text.size());
  buffer_.consume(count);
  skipped_bytes_ += count;
  return count != 0 && skipped_bytes_ <= kMostHeaderBytes;
}

void RequestReader::OnHeaders(const beast::error_code& error) {
  EndRead();
  if (error == http::error::bad_method && !is_given_up_ && SkipEmptyLines()) return ParseHeaders();
  const auto text = [](beast::string_view view) { return std::string(view.data(), view.size()); };
  request_.method = text(parser_->get().method_string());
  const std::string target = text(parser_->get().target());
  request_.SetTarget(LocalPartOf(target));
  if (is_given_up_) return Finish(Crowded());
  if (error) return OnError(error);
  for (const auto& field : parser_->get()) {
    request_.AddHeader(text(field.name_string()), text(field.value()));
  }
  try {
    CheckHead(request_, target, Version());
  } catch (const Error& refusal) {
    is_malformed_ = true;
    return Finish(refusal);
  }
  Finish(std::nullopt);
}

void RequestReader::ReadBody(Done done) {
  done_ = std::move(done);
  start_ = Clock::now();
  // Some gateways send every request in chunks, even if there are none.
  if (request_.method != "POST" && !parser_->chunked()) return Finish(UnwantedBody());
  parser_->on_chunk_header(CheckChunk);
  // Beast reads no more at a time than the buffer has room for.
  buffer_.reserve(StepBytes());
  piece_.resize(StepBytes());
  if (Version() < 11 || !IsKeyword(request_.Header("expect"), "100-continue")) return ReadPiece({});
  static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
  stream_.expires_after(TimeAllowed(service_, start_, 0));
  asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()),
                    Then(&RequestReader::ReadPiece));
}

void RequestReader::ReadPiece(const beast::error_code& error) {
  if (error) return;
  parser_->get().body() = {piece_.data(), piece_.size()};
  AllowToRead();
  http::async_read_some(stream_, buffer_, *parser_, Then(&RequestReader::OnPiece));
}

void RequestReader::OnPiece(const beast::error_code& error) {
  EndRead();
  if (is_given_up_) return Finish(Crowded());
  // need_buffer is Beast's way to say that the piece is full.
  if (error && error != http::error::need_buffer) return OnError(error);
  const ByteView piece = ByteView(piece_).first(piece_.size() - parser_->get().body().size);
  if (request_.method != "POST" && !piece.empty()) return Finish(UnwantedBody());
  connection_.NoteProgress(piece.size());
  body_bytes_ += piece.size();
  clients_.body_bytes += piece.size();
  if (!TrimBodies(clients_, service_.options.bodies_limit, connection_)) {
    return Finish(Refuse(Refusal::kBusy, "The service holds too many uploads. Try again soon."));
  }
  try {
    spool_.Append(piece, clients_.body_bytes < kManyBodies ? kLargeBody : kSmallReadBytes);
    if (!parser_->is_done()) return ReadPiece({});
    request_.body = spool_.Take();
  } catch (const Error& failure) {
    return Finish(failure);
  }
  Finish(std::nullopt);
}

// `done_` may start the next read.
void RequestReader::Finish(const std::optional<Error>& refusal) {
  std::exchange(done_, {})(refusal);
}

void RequestReader::DropBody() {
  request_.body = {};
  piece_ = Bytes();
  ReleaseBody();
}

void RequestReader::ReleaseBody() {
  spool_.Clear();
  clients_.body_bytes -= std::exchange(body_bytes_, 0);
}

bool RequestReader::GiveUp() {
  ReleaseBody();
  if (!is_reading_ || !parser_->got_some()) return false;
  is_given_up_ = true;
  timer_.expires_at({});
  OnStalled({});
  return true;
}

// The stream's own timeout closes the socket, which would leave no way to answer.
void RequestReader::AllowToRead() {
  stream_.expires_never();
  is_reading_ = true;
  timer_.expires_after(TimeAllowed(service_, start_, body_bytes_));
  timer_.async_wait(Then(&RequestReader::OnStalled));
}

void RequestReader::EndRead() {
  is_reading_ = false;
  timer_.cancel();
}

void RequestReader::OnStalled(const beast::error_code& error) {
  if (error || !is_reading_ || timer_.expiry() > Clock::now()) return;
  beast::error_code ignored;
  stream_.socket().cancel(ignored);
  // A read that is between two of its steps does not notice.
  timer_.expires_after(Ticks(kCancelAgain));
  timer_.async_wait(Then(&RequestReader::OnStalled));
}

void RequestReader::OnError(const beast::error_code& error) {
  is_malformed_ = true;
  if (error == asio::error::operation_aborted) {
    // Between requests there is nothing to answer.
    if (stream_.socket().is_open() && parser_->got_some()) Finish(TooSlow());
  } else if (error == http::error::body_limit) {
    Finish(Error(ErrorKind::kTooLarge, "body_too_large",
                 fmt::format("The body is larger than {} MiB, the service's --body-limit.",
                             service_.options.body_limit >> 20)));
  } else if (error == http::error::header_limit || error == http::error::buffer_overflow) {
    Finish(TooLong());
  } else if (error.category() == make_error_code(http::error::bad_method).category() &&
             error != http::error::end_of_stream) {
    Finish(BadRequest(fmt::format("This is not a valid HTTP/1.1 request: {}.", error.message())));
  }
}

Error RequestReader::TooLong() const {
  const bool has_line =
      !parser_->get().target().empty() || TextOf(buffer_).find('\n') < kMostHeaderBytes;
  return Refuse(has_line ? Refusal::kHeadersTooLarge : Refusal::kUrlTooLong,
                fmt::format("The URL and headers are longer than {} bytes. Put the settings in a "
                            "scene.",
                            kMostHeaderBytes));
}

Error RequestReader::TooSlow() const {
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

RequestReader::Ahead RequestReader::ReadAhead() {
  if (buffer_.size() >= StepBytes()) return Ahead::kNoRoom;
  const auto room = buffer_.prepare(StepBytes() - buffer_.size());
  const ssize_t count =
      recv(stream_.socket().native_handle(), room.data(), room.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN)) return Ahead::kClientLeft;
  buffer_.commit(std::max<ssize_t>(count, 0));
  return Ahead::kRead;
}

bool RequestReader::MayHaveMoreInput() const {
  beast::error_code ignored;
  return !IsComplete() || buffer_.size() != 0 || stream_.socket().available(ignored) != 0;
}

void RequestReader::DiscardInput() {
  stream_.expires_after(Ticks(service_.closing ? kLastWords : kLinger));
  buffer_.clear();
  Discard({});
}

void RequestReader::Discard(const beast::error_code& error) {
  if (error) return;
  stream_.async_read_some(buffer_.prepare(StepBytes()), Then(&RequestReader::Discard));
}

}  // namespace rasterd
