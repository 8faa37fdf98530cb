#include "server/http/response_writer.h"

#include <array>
#include <boost/beast/http/write.hpp>
#include <ctime>

#include "host/files/mapped_file.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

namespace http = beast::http;

// As in RFC 9110, section 5.6.7. The program keeps the C locale, whose names are those.
std::string HttpDate() {
  const time_t now = time(nullptr);
  tm fields = {};
  std::array<char, 32> text = {};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&now, &fields));
  return text.data();
}

}  // namespace

void ResponseWriter::Begin(const HttpResponse& response, const Terms& terms) {
  message_ = {};
  message_.result(response.status);
  message_.version(terms.version);
  // HTTP/1.0 has no chunks: there, closing the connection ends a stream.
  const bool has_chunks = response.stream && terms.version > 10;
  message_.keep_alive(terms.may_keep_alive && (has_chunks || !response.stream));
  if (!response.content_type.empty()) {
    message_.set(http::field::content_type, response.content_type);
  }
  if (!response.stream && response.status != 204 && response.status != 304) {
    message_.content_length(response.BodySize());
  }
  message_.set(http::field::date, HttpDate());
  message_.set("X-Content-Type-Options", "nosniff");
  message_.set("X-Request-Id", terms.request_id);
  for (const auto& [name, value] : response.headers) message_.set(name, value);
  if (has_chunks && terms.has_body) message_.chunked(true);
  serializer_.emplace(message_);
  start_ = Clock::now();
  sent_bytes_ = 0;
  is_hurried_ = terms.is_hurried;
}

void ResponseWriter::Send(SharedBytes part, bool is_last, std::function<void()> done) {
  part_ = std::move(part);
  unsent_ = part_.view;
  is_last_ = is_last;
  done_ = std::move(done);
  NextPiece();
}

void ResponseWriter::NextPiece() {
  constexpr size_t kPieceBytes = size_t{256} << 10;
  ByteView piece = unsent_.first(std::min(unsent_.size(), kPieceBytes));
  const ByteView sent = part_.view.first(part_.view.size() - unsent_.size());
  part_.Evict(sent.last(std::min(sent.size(), kPieceBytes)));
  unsent_ = unsent_.subspan(piece.size());
  if (unsent_.empty() && part_.IsMapped()) {
    // A file that changed while it was sent never ends, so that the client cannot take it for good.
    try {
      part_ = StableCopy(part_.Slice(sent.size(), piece.size()));
    } catch (const Error&) {
      return LogCurrentError("An answer was cut short");
    }
    piece = part_.view;
  }
  sent_bytes_ += piece.size();
  connection_.NoteProgress(piece.size());
  message_.body() = {piece.empty() ? nullptr : const_cast<uint8_t*>(piece.data()), piece.size(),
                     !unsent_.empty() || !is_last_};
  Write();
}

void ResponseWriter::Write() {
  stream_.expires_after(is_hurried_ ? Ticks(kLastWords)
                                    : TimeAllowed(service_, start_, sent_bytes_));
  http::async_write_some(
      stream_, *serializer_,
      Continuation<ResponseWriter>(connection_, this, &ResponseWriter::OnWritten));
}

void ResponseWriter::OnWritten(const beast::error_code& error) {
  // need_buffer is Beast's way to say that the piece is through.
  if (error && error != http::error::need_buffer) return;
  if (!error && !serializer_->is_done()) return Write();
  if (!unsent_.empty()) return NextPiece();
  part_ = {};
  std::exchange(done_, {})();
}

}  // namespace rasterd
