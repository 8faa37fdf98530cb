#include "server/store/s3/s3_client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <pugixml.hpp>
#include <random>
#include <thread>

#include "core/base/text.h"
#include "server/store/digest.h"
#include "server/store/spool.h"
#include "server/system/shared_bytes.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr int kMostTries = 4;
constexpr int kFirstPauseMs = 25;
constexpr long kConnectSeconds = 4;
constexpr long kSilentSeconds = 15;
constexpr size_t kMostInMemory = size_t{8} << 20;

std::string Variable(const char* name, const std::string& fallback = "") {
  const char* found = std::getenv(name);
  // A secret that was read from a file often ends in a line break.
  const std::string_view value = Trim(found == nullptr ? "" : found);
  return value.empty() ? fallback : std::string(value);
}

std::string BucketUrl(std::string_view url) {
  const std::string scheme = LowerCase(TakeUntil(url, "://"));
  if (url.ends_with('/')) url.remove_suffix(1);
  if ((scheme == "http" || scheme == "https") && !url.empty() && url.front() != '/' &&
      url.find_first_of("@?# ") == url.npos && std::ranges::count(url, '/') <= 1) {
    return fmt::format("{}://{}", scheme, url);
  }
  throw Error(ErrorKind::kUnreadable, "usage",
              "--s3 takes https://HOST/BUCKET or https://BUCKET.HOST, or the same with http. "
              "Credentials go into AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
}

struct Upload {
  static size_t Read(char* place, size_t size, size_t count, void* self) {
    auto& upload = *static_cast<Upload*>(self);
    while (!upload.pieces.empty() && upload.offset == upload.pieces[0].view.size()) {
      upload = {upload.pieces.subspan(1)};
    }
    if (upload.pieces.empty()) return 0;
    const ByteView rest = upload.pieces[0].view.subspan(upload.offset);
    const size_t taken = std::min(size * count, rest.size());
    std::memcpy(place, rest.data(), taken);
    upload.offset += taken;
    return taken;
  }

  std::span<const SharedBytes> pieces;
  size_t offset = 0;
};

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

// Only the code: the rest of an error may quote the request's credentials.
std::string ErrorCodeIn(const SharedBytes& body) {
  pugi::xml_document document;
  document.load_buffer(body.view.data(), body.view.size());
  return document.child("Error").child_value("Code");
}

std::string_view AdviceOn(long status, std::string_view code) {
  if (status == 405 || code == "InvalidBucketName") return ". Check that --s3 names a bucket";
  const bool is_ours = status < 500 && status != 404 && status != 429;
  return is_ours ? ". Check the AWS_... credentials and region" : "";
}

}  // namespace

struct S3Client::Attempt {
  CURLcode result = CURLE_OK;
  long status = 0;
  S3Answer answer;

  [[nodiscard]] bool MayPass() const {
    // A timeout has cost enough already.
    if (result != CURLE_OK) return result != CURLE_OPERATION_TIMEDOUT;
    return status >= 500 || status == 429 || status == 200 || answer.error == "RequestTimeout";
  }
};

S3Client::S3Client(std::string_view url, const DataFolder& data)
    : data_(data),
      url_(BucketUrl(url)),
      region_(Variable("AWS_REGION", Variable("AWS_DEFAULT_REGION", "us-east-1"))),
      key_id_(Variable("AWS_ACCESS_KEY_ID")),
      secret_(Variable("AWS_SECRET_ACCESS_KEY")),
      session_token_(Variable("AWS_SESSION_TOKEN")),
      ca_bundle_(Variable("AWS_CA_BUNDLE")) {
  if (key_id_.empty() || secret_.empty()) {
    throw Error(ErrorKind::kUnreadable, "usage",
                "--s3 needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  }
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

Error S3Client::Unavailable(std::string_view cause) const {
  return Outage(fmt::format("S3 at {} is not available: {}.", url_, cause));
}

std::string S3Client::Escaped(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> escaped(curl_easy_escape(nullptr, text.c_str(), 0),
                                                       curl_free);
  return escaped.get();
}

S3Client::Handle S3Client::TakeHandle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

S3Client::Attempt S3Client::Try(const S3Request& request, const std::string& body_hash) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  const auto add_header = [&](const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  };
  // libcurl 7.88 signs this header, but does not add it.
  add_header("x-amz-content-sha256: " + body_hash);
  if (!session_token_.empty()) add_header("x-amz-security-token: " + session_token_);

  Handle handle = TakeHandle();
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(handle.get(), option, value);
  };
  const std::string url = fmt::format("{}{}{}{}{}", url_, request.key.empty() ? "" : "/",
                                      request.key, request.query.empty() ? "" : "?", request.query);
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method);
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", region_).c_str());
  set(CURLOPT_USERNAME, key_id_.c_str());
  set(CURLOPT_PASSWORD, secret_.c_str());
  if (!ca_bundle_.empty()) set(CURLOPT_CAINFO, ca_bundle_.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  Upload upload = {request.body};
  if (request.method[0] == 'P') {
    // With CURLOPT_UPLOAD, even a small body waits for a "100 Continue"; and libcurl 7.88 signs the
    // empty header that would turn that off.
    set(CURLOPT_POST, 1L);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(TotalSize(request.body)));
    set(CURLOPT_READFUNCTION, &Upload::Read);
    set(CURLOPT_READDATA, &upload);
    add_header("Content-Type: application/octet-stream");
  }
  Download download = {Spool(data_)};
  set(CURLOPT_WRITEFUNCTION, &Download::Write);
  set(CURLOPT_WRITEDATA, &download);

  Attempt attempt = {curl_easy_perform(handle.get())};
  for (const SharedBytes& piece : request.body) piece.Evict(piece.view);
  if (download.failure) std::rethrow_exception(download.failure);
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &attempt.status);
  curl_header* etag = nullptr;
  if (curl_easy_header(handle.get(), "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK) {
    attempt.answer.etag = etag->value;
  }
  curl_easy_reset(handle.get());
  attempt.answer.body = download.spool.Take();
  const bool is_refused = attempt.status / 100 != 2;
  // The end of a multipart upload can fail after its 200 has gone out.
  if (is_refused || std::string_view(request.method) == "POST") {
    attempt.answer.error = ErrorCodeIn(attempt.answer.body);
  }
  if (is_refused && attempt.answer.error.empty()) attempt.answer.error = "no reason";
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  return attempt;
}

S3Answer S3Client::Send(const S3Request& request,
                        std::initializer_list<std::string_view> expected) {
  outage_.ThrowIfAny();
  Digest digest;
  for (const SharedBytes& piece : request.body) digest.Add(piece);
  const std::string body_hash = digest.Hex();
  for (int tries = 1;; ++tries) {
    Attempt attempt = Try(request, body_hash);
    const std::string& code = attempt.answer.error;
    if (attempt.result == CURLE_OK && (code.empty() || std::ranges::count(expected, code) != 0)) {
      return std::move(attempt.answer);
    }
    if (tries < kMostTries && attempt.MayPass()) {
      const int pause = kFirstPauseMs << tries;
      std::this_thread::sleep_for(
          std::chrono::milliseconds(pause + std::random_device()() % pause));
    } else if (attempt.result != CURLE_OK) {
      outage_.Keep(Unavailable(curl_easy_strerror(attempt.result)));
      throw Unavailable(curl_easy_strerror(attempt.result));
    } else {
      throw Unavailable(fmt::format("it answers {} ({}){}", attempt.status, code,
                                    AdviceOn(attempt.status, code)));
    }
  }
}

}  // namespace rasterd
