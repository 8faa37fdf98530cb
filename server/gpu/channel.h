#pragma once
#include <chrono>
#include <optional>
#include <span>
#include <stop_token>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "host/child/process.h"

namespace rasterd {

// A running rasterd-gpu, and the socket to it. A transfer throws if the worker ends, if it is
// silent for `patience`, or on `stop`.
class GpuChannel {
 public:
  struct Wait {
    std::chrono::milliseconds patience;
    std::stop_token stop;
  };

  GpuChannel();

  void Send(ByteView bytes, const Wait& wait);
  void Receive(std::span<uint8_t> place, const Wait& wait);

  [[nodiscard]] uint64_t ResidentBytes() const {
    return process_ ? rasterd::ResidentBytes(process_->Id()) : 0;
  }

 private:
  template <class Byte, class Move>
  void Transfer(std::span<Byte> bytes, short event, const Wait& wait, const Move& move);

  Descriptor socket_;
  std::optional<Process> process_;
};

}  // namespace rasterd
