#include "server/store/s3/credentials.h"

#include <algorithm>
#include <utility>

#include "server/system/log.h"

namespace rasterd {
namespace {

using Clock = std::chrono::steady_clock;

// Also how often keys with no expiry are looked at again, as a file's must be.
constexpr Clock::duration kShortestPause = std::chrono::seconds(1);
constexpr Clock::duration kLongestRetryPause = std::chrono::seconds(30);
// AWS's agents have new keys by then.
constexpr Clock::duration kMargin = std::chrono::minutes(5);

Clock::duration TimeLeft(const AwsKeys& keys) {
  return keys.expiry ? *keys.expiry - std::chrono::system_clock::now() : Clock::duration();
}

bool HasExpired(const AwsKeys& keys) { return TimeLeft(keys) < Clock::duration(); }

}  // namespace

AwsKeys Credentials::Fetch() {
  AwsKeys keys = source_();
  const Clock::duration left = TimeLeft(keys);
  const std::lock_guard lock(mutex_);
  keys_ = keys;
  renew_at_ = Clock::now() + std::max({left - kMargin, left / 2, kShortestPause});
  is_failing_ = false;
  return keys;
}

AwsKeys Credentials::Current() {
  std::unique_lock lock(mutex_);
  if (keys_ && Clock::now() < renew_at_) return *keys_;
  const std::optional<AwsKeys> old = keys_ && !HasExpired(*keys_) ? keys_ : std::nullopt;
  if (old) {
    renew_at_ = Clock::now() + std::clamp(TimeLeft(*old) / 2, kShortestPause, kLongestRetryPause);
  }
  lock.unlock();
  try {
    return Fetch();
  } catch (const Error& error) {
    if (!old || error.kind == ErrorKind::kStopped) throw;
    lock.lock();
    if (!std::exchange(is_failing_, true)) {
      Log(LogLevel::kWarning, "Keeping the old credentials for now", {{"detail", error.what()}});
    }
    return *old;
  }
}

bool Credentials::Replace(const AwsKeys& refused) {
  std::unique_lock lock(mutex_);
  if (keys_ != refused) return true;
  // Keys that S3 never takes must not cost a fetch for each request.
  if (Clock::now() < replace_at_) return false;
  lock.unlock();
  const bool is_new = Fetch() != refused;
  lock.lock();
  replace_at_ = Clock::now() + kShortestPause;
  return is_new;
}

}  // namespace rasterd
