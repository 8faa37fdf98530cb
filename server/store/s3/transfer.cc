#include "server/store/s3/transfer.h"

#include <algorithm>
#include <cstring>

#include "core/base/work_limits.h"
#include "server/store/s3/aws_environment.h"
#include "server/store/spool.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr long kConnectSeconds = 4;
constexpr long kSilentSeconds = 15;
constexpr int kLongestPollMs = 1000;
constexpr size_t kMostInMemory = size_t{8} << 20;

constexpr auto kNoLimit = std::chrono::milliseconds::max();
thread_local std::chrono::milliseconds time_limit = kNoLimit;

struct Download {
  static size_t Write(char* bytes, size_t size, size_t count, void* self) {
    auto& download = *static_cast<Download*>(self);
    try {
      download.spool.Append(AsBytes({bytes, size * count}), kMostInMemory);
      return size * count;
    } catch (const std::exception&) {
      download.failure = std::current_exception();
      return 0;
    }
  }

  Spool spool;
  std::exception_ptr failure;
};

}  // namespace

TimeLimit::TimeLimit(std::chrono::milliseconds time)
    : outer_(std::exchange(time_limit, std::min(time, time_limit))) {}

TimeLimit::~TimeLimit() { time_limit = outer_; }

bool TimeLimit::IsInForce() { return time_limit != kNoLimit; }

Transfer::Transfer(const DataFolder& data) : data_(data) {}

void Transfer::Begin(const char* method, const std::string& url) {
  static const std::string kCaBundle = Variable("AWS_CA_BUNDLE");
  curl_easy_reset(easy_.get());
  headers_.reset();
  Set(CURLOPT_URL, url.c_str());
  Set(CURLOPT_PROTOCOLS_STR, "http,https");
  Set(CURLOPT_CUSTOMREQUEST, method);
  if (!kCaBundle.empty()) Set(CURLOPT_CAINFO, kCaBundle.c_str());
  Set(CURLOPT_NOSIGNAL, 1L);
  // Else a request that is given up would still wait for a silent name server.
  Set(CURLOPT_QUICK_EXIT, 1L);
  Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  Set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  Set(CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  if (TimeLimit::IsInForce()) Set(CURLOPT_TIMEOUT_MS, static_cast<long>(time_limit.count()));
}

void Transfer::AddHeader(const std::string& line) {
  headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
}

void Transfer::SetBody(std::span<const SharedBytes> pieces, const std::string& media_type) {
  unsent_ = pieces;
  offset_ = 0;
  // With CURLOPT_UPLOAD, even a small body waits for a "100 Continue"; and libcurl 7.88 signs the
  // empty header that would turn that off.
  Set(CURLOPT_POST, 1L);
  Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(TotalSize(pieces)));
  Set(CURLOPT_READFUNCTION, &ReadBody);
  Set(CURLOPT_READDATA, this);
  AddHeader("Content-Type: " + media_type);
}

size_t Transfer::ReadBody(char* place, size_t size, size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  while (!transfer.unsent_.empty() && transfer.offset_ == transfer.unsent_[0].view.size()) {
    transfer.unsent_ = transfer.unsent_.subspan(1);
    transfer.offset_ = 0;
  }
  if (transfer.unsent_.empty()) return 0;
  const ByteView rest = transfer.unsent_[0].view.subspan(transfer.offset_);
  const size_t taken = std::min(size * count, rest.size());
  std::memcpy(place, rest.data(), taken);
  transfer.offset_ += taken;
  return taken;
}

CURLcode Transfer::RunUntilStopped() {
  const std::stop_token& stop = CurrentLimits().stop;
  const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
  curl_multi_add_handle(multi_.get(), easy_.get());
  int count = 0;
  while (!stop.stop_requested() && curl_multi_perform(multi_.get(), &count) == CURLM_OK &&
         count != 0) {
    curl_multi_poll(multi_.get(), nullptr, 0, kLongestPollMs, nullptr);
  }
  const CURLMsg* end = curl_multi_info_read(multi_.get(), &count);
  const CURLcode result = end != nullptr ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle(multi_.get(), easy_.get());
  return result;
}

Reply Transfer::Finish() {
  Download download = {Spool(data_)};
  Set(CURLOPT_HTTPHEADER, headers_.get());
  Set(CURLOPT_WRITEFUNCTION, &Download::Write);
  Set(CURLOPT_WRITEDATA, &download);
  Reply reply = {RunUntilStopped()};
  if (reply.result != CURLE_OK) ThrowIfStopped();
  if (download.failure) std::rethrow_exception(download.failure);
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  reply.body = download.spool.Take();
  return reply;
}

std::string Transfer::Header(const char* name) const {
  curl_header* header = nullptr;
  const bool is_found =
      curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
  return is_found ? header->value : "";
}

std::string UrlEscaped(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> escaped(curl_easy_escape(nullptr, text.c_str(), 0),
                                                       curl_free);
  return escaped.get();
}

}  // namespace rasterd
