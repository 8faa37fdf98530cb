#pragma once
#include <chrono>
#include <mutex>
#include <optional>

#include "server/store/s3/credential_sources.h"

namespace rasterd {

// A source's keys, renewed before they expire. One caller renews them while the others go on with
// the old ones, which also serve for as long as the source fails. Thread-safe. Functions throw
// Error.
class Credentials {
 public:
  explicit Credentials(CredentialSource source) : source_(std::move(source)) {}

  [[nodiscard]] AwsKeys Current();
  // After S3 has refused these keys. Returns whether there are others now.
  [[nodiscard]] bool Replace(const AwsKeys& refused);

 private:
  AwsKeys Fetch();

  CredentialSource source_;
  std::mutex mutex_;
  std::optional<AwsKeys> keys_;
  // Steady, since the system's clock may be set back.
  std::chrono::steady_clock::time_point renew_at_;
  std::chrono::steady_clock::time_point replace_at_;  // the earliest
  bool is_failing_ = false;                           // was logged
};

}  // namespace rasterd
