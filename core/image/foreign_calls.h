#pragma once
#include <csetjmp>
#include <exception>

#include "core/base/interrupt.h"

namespace rasterd {

// An exception may not pass through a C library, so one from a callback jumps over it.
class ForeignCalls {
 public:
  // `calls` may hold nothing with a destructor.
  template <class Calls>
  void Run(const Calls& calls) {
    if (setjmp(exit_) != 0) std::rethrow_exception(exception_);  // NOLINT(cert-err52-cpp)
    calls();
  }

  // For a callback: what `work` throws comes out of Run.
  template <class Work>
  void Guard(const Work& work) {
    try {
      Uninterrupted(work);
      return;
    } catch (...) {
      exception_ = std::current_exception();
    }
    std::longjmp(exit_, 1);  // NOLINT(cert-err52-cpp)
  }

 private:
  std::jmp_buf exit_{};
  std::exception_ptr exception_;
};

}  // namespace rasterd
