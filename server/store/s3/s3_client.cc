#include "server/store/s3/s3_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <thread>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "server/store/digest.h"
#include "server/store/s3/aws_environment.h"
#include "server/store/s3/transfer.h"
#include "server/store/s3/xml.h"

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

std::string FieldOfError(const SharedBytes& body, const char* name) {
  return NameFromServer(XmlOf(AsText(body.view)).child("Error").child_value(name));
}

// Newer ones may help.
bool BlamesKeys(std::string_view code) {
  return code == "ExpiredToken" || code == "TokenRefreshRequired" || code == "InvalidToken" ||
         code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch";
}

}  // namespace

struct S3Client::Attempt {
  CURLcode result = CURLE_OK;
  long status = 0;
  S3Answer answer;
  std::string region;  // the bucket's, if a refusal names it

  [[nodiscard]] std::string Advice(const std::string& own_region) const {
    const std::string& code = answer.error;
    const bool is_redirected = status / 100 == 3;
    if (!region.empty() && region != own_region) {
      return fmt::format(
          ". The bucket is in the region {0}, not {1}: set AWS_REGION={0}, and give --s3 an "
          "address in that region",
          region, own_region);
    }
    if (is_redirected || code == "IllegalLocationConstraintException") {
      return fmt::format(". Give --s3 an address in the bucket's region{}{}",
                         region.empty() ? "" : ", ", region);
    }
    if (code == "AuthorizationHeaderMalformed") return ". Check AWS_REGION";
    if (code == "RequestTimeTooSkewed") return ". Check this machine's clock";
    if (status == 405 || code == "InvalidBucketName") return ". Check that --s3 names a bucket";
    const bool is_ours = status < 500 && status != 404 && status != 429 && status != 200;
    return is_ours ? ". Check the AWS_... credentials and region" : "";
  }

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
      credentials_(FindCredentialSource(data)) {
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

S3Client::Attempt S3Client::Try(const S3Request& request, const std::string& body_hash,
                                const AwsKeys& keys) {
  std::unique_ptr<Transfer> transfer = TakeTransfer();
  transfer->Begin(request.method,
                  fmt::format("{}{}{}{}{}", url_, request.key.empty() ? "" : "/", request.key,
                              request.query.empty() ? "" : "?", request.query));
  // libcurl 7.88 signs this header, but does not add it.
  transfer->AddHeader("x-amz-content-sha256: " + body_hash);
  if (!keys.session_token.empty()) {
    transfer->AddHeader("x-amz-security-token: " + keys.session_token);
  }
  transfer->Set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", region_).c_str());
  transfer->Set(CURLOPT_USERNAME, keys.id.c_str());
  transfer->Set(CURLOPT_PASSWORD, keys.secret.c_str());
  transfer->Set(CURLOPT_RANGE, request.range);
  if (request.method[0] == 'P') transfer->SetBody(request.body, "application/octet-stream");
  Reply reply = transfer->Finish();
  for (const SharedBytes& piece : request.body) piece.Evict(piece.view);

  Attempt attempt = {
      reply.result, reply.status, {"", std::move(reply.body), transfer->Header("ETag")}};
  const bool is_refused = attempt.status / 100 != 2;
  // The end of a multipart upload can fail after its 200 has gone out.
  if (is_refused || std::string_view(request.method) == "POST") {
    attempt.answer.error = FieldOfError(attempt.answer.body, "Code");
  }
  if (is_refused && attempt.answer.error.empty()) attempt.answer.error = "no reason";
  if (is_refused) {
    attempt.region = NameFromServer(transfer->Header("x-amz-bucket-region"));
    if (attempt.region.empty()) attempt.region = FieldOfError(attempt.answer.body, "Region");
  }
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
  bool may_replace_keys = true;
  for (int tries = 1;; ++tries) {
    const AwsKeys keys = credentials_.Current();
    Attempt attempt = Try(request, body_hash, keys);
    const std::string& code = attempt.answer.error;
    if (attempt.result == CURLE_OK && (code.empty() || std::ranges::count(expected, code) != 0)) {
      return std::move(attempt.answer);
    }
    if (BlamesKeys(code) && std::exchange(may_replace_keys, false) && credentials_.Replace(keys)) {
      continue;
    }
    if (tries < kMostTries && attempt.MayPass()) {
      const int pause = kFirstPauseMs << tries;
      std::this_thread::sleep_for(
          std::chrono::milliseconds(pause + std::random_device()() % pause));
    } else if (attempt.result != CURLE_OK) {
      outage.Keep(Unavailable(curl_easy_strerror(attempt.result)));
      throw Unavailable(curl_easy_strerror(attempt.result));
    } else {
      throw Unavailable(
          fmt::format("it answers {} ({}){}", attempt.status, code, attempt.Advice(region_)));
    }
  }
}

}  // namespace rasterd
