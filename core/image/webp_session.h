#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/image/foreign_calls.h"

namespace rasterd {

// Owns the memory that libwebp takes on this thread, and charges it. A shortage or a stop comes out
// of Run: the library is never told, since it can crash after an allocation has failed.
class WebpSession : public ForeignCalls {
 public:
  WebpSession();
  WebpSession(const WebpSession&) = delete;
  WebpSession& operator=(const WebpSession&) = delete;
  ~WebpSession();

  // `bytes` is as for RunInterruptibly.
  template <class Calls>
  void Run(size_t bytes, const Calls& calls) {
    RunInterruptibly(bytes, [&] { ForeignCalls::Run(calls); });
  }

  void* Take(uint64_t count, size_t size);
  void Forget(void* block);

 private:
  std::vector<void*> blocks_;
};

}  // namespace rasterd
