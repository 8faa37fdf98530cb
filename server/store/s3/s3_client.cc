#include "server/store/s3/s3_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <random>
#include <thread>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "server/store/digest.h"
#include "server/store/s3/aws_environment.h"
#include "server/store/s3/transfer.h"

namespace rasterd {
namespace {

constexpr int kMostTries = 4;
constexpr int kFirstPauseMs = 25;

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
      region_(AwsRegion()),
      key_id_(Variable("AWS_ACCESS_KEY_ID")),
      secret_(Variable("AWS_SECRET_ACCESS_KEY")),
      session_token_(Variable("AWS_SESSION_TOKEN")) {
  if (key_id_.empty() || secret_.empty()) {
    throw Error(ErrorKind::kUnreadable, "usage",
                "--s3 needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  }
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

S3Client::~S3Client() = default;

Error S3Client::Unavailable(std::string_view cause) const {
  return Outage(fmt::format("S3 at {} is not available: {}.", url_, cause));
}

std::unique_ptr<Transfer> S3Client::TakeTransfer() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<Transfer>(data_);
  std::unique_ptr<Transfer> transfer = std::move(idle_.back());
  idle_.pop_back();
  return transfer;
}

S3Client::Attempt S3Client::Try(const S3Request& request, const std::string& body_hash) {
  std::unique_ptr<Transfer> transfer = TakeTransfer();
  transfer->Begin(request.method,
                  fmt::format("{}{}{}{}{}", url_, request.key.empty() ? "" : "/", request.key,
                              request.query.empty() ? "" : "?", request.query));
  // libcurl 7.88 signs this header, but does not add it.
  transfer->AddHeader("x-amz-content-sha256: " + body_hash);
  if (!session_token_.empty()) transfer->AddHeader("x-amz-security-token: " + session_token_);
  transfer->Set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", region_).c_str());
  transfer->Set(CURLOPT_USERNAME, key_id_.c_str());
  transfer->Set(CURLOPT_PASSWORD, secret_.c_str());
  if (request.method[0] == 'P') transfer->SetBody(request.body, "application/octet-stream");
  Reply reply = transfer->Finish();
  for (const SharedBytes& piece : request.body) piece.Evict(piece.view);

  Attempt attempt = {
      reply.result, reply.status, {"", std::move(reply.body), transfer->Header("ETag")}};
  const bool is_refused = attempt.status / 100 != 2;
  // The end of a multipart upload can fail after its 200 has gone out.
  if (is_refused || std::string_view(request.method) == "POST") {
    attempt.answer.error = ErrorCodeIn(attempt.answer.body);
  }
  if (is_refused && attempt.answer.error.empty()) attempt.answer.error = "no reason";
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(transfer));
  return attempt;
}

S3Answer S3Client::Send(const S3Request& request,
                        std::initializer_list<std::string_view> expected) {
  // A server that is too slow for a probe may still do for those who can wait.
  RecentOutage& outage = TimeLimit::IsInForce() ? hasty_outage_ : outage_;
  outage.ThrowIfAny();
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
      outage.Keep(Unavailable(curl_easy_strerror(attempt.result)));
      throw Unavailable(curl_easy_strerror(attempt.result));
    } else {
      throw Unavailable(fmt::format("it answers {} ({}){}", attempt.status, code,
                                    AdviceOn(attempt.status, code)));
    }
  }
}

}  // namespace rasterd
