#pragma once
#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "core/base/error.h"

namespace rasterd {

// A server cannot be used for now. Requests get 503, and jobs run again.
inline Error Outage(const std::string& detail) {
  return {ErrorKind::kSystem, "store_failed", detail};
}

// The same, where waiting will not help: a process that finds this as it starts exits.
inline Error Misfit(const std::string& detail) {
  return {ErrorKind::kInvalid, "store_failed", detail};
}

// Repeats an outage for a moment, so that callers do not each wait for a silent server in turn.
// Thread-safe.
class RecentOutage {
 public:
  RecentOutage() = default;
  explicit RecentOutage(std::chrono::milliseconds life) : life_(life) {}

  void ThrowIfAny() const {
    const std::lock_guard lock(mutex_);
    if (error_ && std::chrono::steady_clock::now() < until_) throw Error(*error_);
  }

  void Keep(const Error& error) {
    const std::lock_guard lock(mutex_);
    error_ = error;
    until_ = std::chrono::steady_clock::now() + life_;
  }

 private:
  std::chrono::milliseconds life_{500};
  mutable std::mutex mutex_;
  std::optional<Error> error_;
  std::chrono::steady_clock::time_point until_;
};

}  // namespace rasterd
