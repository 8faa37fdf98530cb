#pragma once
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "server/queue/nats/faults.h"
#include "server/store/data_folder.h"
#include "server/store/s3/credentials.h"

namespace rasterd {

class Transfer;

struct S3Request {
  const char* method = "GET";
  std::string key;    // empty for the bucket itself; needs no escaping
  std::string query;  // sorted by name and escaped, as a signature needs it
  std::span<const SharedBytes> body;
  const char* range = nullptr;  // of the bytes to get, such as "0-99"
};

struct S3Answer {
  std::string error;  // S3's code, such as "NoSuchKey"; empty on success
  SharedBytes body;
  std::string etag;
};

// Signed requests to one bucket, over connections that are kept. Thread-safe. Functions throw
// Error, at once if the current work is stopped.
class S3Client {
 public:
  // `url` is SCHEME://HOST/BUCKET, or SCHEME://BUCKET.HOST. Large answers are spooled in `data`.
  S3Client(std::string_view url, const DataFolder& data);
  ~S3Client();

  // Tries again after what may pass. Throws for any error but those named.
  S3Answer Send(const S3Request& request, std::initializer_list<std::string_view> expected = {});

  [[nodiscard]] const std::string& Url() const { return url_; }
  [[nodiscard]] const std::string& Region() const { return region_; }
  // "S3 at URL is not available: CAUSE."
  [[nodiscard]] Error Unavailable(std::string_view cause) const;

 private:
  struct Attempt;

  [[nodiscard]] std::unique_ptr<Transfer> TakeTransfer();
  [[nodiscard]] Attempt Try(const S3Request& request, const std::string& body_hash,
                            const AwsKeys& keys);

  const DataFolder& data_;
  std::string url_;  // with no slash at its end
  std::string region_;
  Credentials credentials_;
  RecentOutage outage_;
  RecentOutage hasty_outage_;  // of requests under a TimeLimit
  std::mutex mutex_;
  std::vector<std::unique_ptr<Transfer>> idle_;
};

}  // namespace rasterd
