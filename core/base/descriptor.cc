#include "core/base/descriptor.h"

#include <poll.h>

#include <cerrno>

namespace rasterd {
namespace {

// Whether a call that failed may be repeated. An inherited pipe can be in non-blocking mode.
bool AwaitRetry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted = {descriptor, event, 0};
  poll(&wanted, 1, -1);
  return true;
}

}  // namespace

bool WriteAll(int descriptor, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (!AwaitRetry(descriptor, POLLOUT)) {
      return false;
    }
  }
  return true;
}

ssize_t ReadAll(int descriptor, std::span<uint8_t> place) {
  size_t filled = 0;
  while (filled < place.size()) {
    const ssize_t count = read(descriptor, place.data() + filled, place.size() - filled);
    if (count == 0) break;
    if (count > 0) {
      filled += count;
    } else if (!AwaitRetry(descriptor, POLLIN)) {
      return -1;
    }
  }
  return static_cast<ssize_t>(filled);
}

}  // namespace rasterd
