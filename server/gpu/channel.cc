#include "server/gpu/channel.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "host/files/errors.h"
#include "server/gpu/protocol.h"

namespace rasterd {

GpuChannel::GpuChannel() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw FileError("start", "the GPU worker");
  }
  socket_ = Descriptor(ends[0]);
  // Drivers are chosen and tuned through the environment.
  process_.emplace(std::vector<std::string>{ProgramBesideThis("rasterd-gpu"), kGpuProtocol},
                   Descriptor(ends[1]).Number(), Process::kNowhere,
                   Process::Environment::kInherited);
}

template <class Byte, class Move>
void GpuChannel::Transfer(std::span<Byte> bytes, short event, const Wait& wait, const Move& move) {
  using Clock = std::chrono::steady_clock;
  constexpr int kStopCheckMs = 20;
  Clock::time_point heard = Clock::now();
  while (!bytes.empty()) {
    ThrowIfStopped(wait.stop);
    if (const ssize_t count = move(bytes); count > 0) {
      bytes = bytes.subspan(count);
      heard = Clock::now();
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      throw Error(ErrorKind::kSystem, "gpu_failed",
                  "The GPU worker ended unexpectedly. The next request starts a new one.");
    } else if (Clock::now() - heard > wait.patience) {
      throw Error(ErrorKind::kSystem, "gpu_timeout",
                  fmt::format("The GPU worker was silent for {} s, and was ended. Try a smaller "
                              "scene, or allow more with RASTERD_GPU_TIMEOUT.",
                              std::chrono::duration<double>(wait.patience).count()));
    } else {
      pollfd wanted = {socket_.Number(), event, 0};
      poll(&wanted, 1, kStopCheckMs);
    }
  }
}

void GpuChannel::Send(ByteView bytes, const Wait& wait) {
  Transfer(bytes, POLLOUT, wait, [&](ByteView rest) {
    return send(socket_.Number(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  });
}

void GpuChannel::Receive(std::span<uint8_t> place, const Wait& wait) {
  Transfer(place, POLLIN, wait, [&](std::span<uint8_t> rest) {
    return recv(socket_.Number(), rest.data(), rest.size(), MSG_DONTWAIT);
  });
}

}  // namespace rasterd
