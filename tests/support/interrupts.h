#pragma once
#include <ctime>

#include "tests/support/limits.h"

namespace rasterd {

// Also finds the longest stretch between two checks, in CPU time.
class TimedWork : public WatchedWork {
 public:
  void Check() const override {
    const std::clock_t now = std::clock();
    if (checks > 0 && now - last_check > longest) {
      longest = now - last_check;
      checks_before_longest = checks;
    }
    last_check = now;
    WatchedWork::Check();
  }

  mutable std::clock_t last_check = 0;
  mutable std::clock_t longest = 0;
  mutable int64_t checks_before_longest = 0;
};

// The work's longest stretch without a check must be cut short by a stop, with no leak. It should
// take a tenth of a second or more, beside a `fixed` part that it takes in any case.
template <class Work>
void ExpectInterrupted(const Work& work, [[maybe_unused]] std::clock_t fixed = 0) {
  const auto checked_work = [&] {
    ThrowIfStopped();
    work();
    ThrowIfStopped();
  };
  TimedWork whole;
  whole.Run(checked_work);
  TimedWork part;
  part.stop_after_checks = whole.checks_before_longest;
  part.Run([&] { EXPECT_EQ(ErrorOf(checked_work).kind, ErrorKind::kStopped); });
  EXPECT_LT(part.held, kLastingBytes);
#ifndef __SANITIZE_THREAD__  // which keeps a signal back until the next call into the C library
  EXPECT_LT(std::clock() - part.last_check - fixed, (whole.longest - fixed) / 2);
#endif
}

}  // namespace rasterd
