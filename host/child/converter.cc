#include "host/child/converter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/import/limits.h"
#include "host/child/process.h"

namespace rasterd {
namespace {

[[noreturn]] void ThrowSystem(std::string_view action, int number) {
  throw Error(ErrorKind::kSystem, "child_failed",
              fmt::format("Could not {}: {}.", action, std::system_category().message(number)));
}

}  // namespace

ChildResult RunChild(std::vector<std::string> command, ByteView input,
                     std::chrono::seconds time_limit, const std::stop_token& stop) {
  const Descriptor file(memfd_create("model", MFD_CLOEXEC));
  if (!file.IsOpen() || !WriteAll(file.Number(), input)) {
    ThrowSystem("hand the model to its reader", errno);
  }
  std::array ends = {-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowSystem("make a pipe", errno);
  const Descriptor answer(ends[0]);
  Process process(std::move(command), file.Number(), Descriptor(ends[1]).Number(),
                  Process::Environment::kEmpty);

  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  Bytes output;
  while (std::chrono::steady_clock::now() < deadline) {
    ThrowIfStopped(stop);
    constexpr int kStopCheckMs = 20;
    pollfd waiting = {answer.Number(), POLLIN, 0};
    if (poll(&waiting, 1, kStopCheckMs) <= 0) continue;
    constexpr size_t kPiece = 1 << 16;
    const size_t size = output.size();
    CheckLimit(size, kExpandedBytes);
    output.resize(size + kPiece);
    const ssize_t count = TEMP_FAILURE_RETRY(read(answer.Number(), &output[size], kPiece));
    if (count < 0) ThrowSystem("read the reader's answer", errno);
    output.resize(size + count);
    if (count == 0) return {process.Wait() == 0, std::move(output)};
  }
  throw Error(ErrorKind::kTooLarge, "model_too_slow",
              fmt::format("Reading the model took more than {} seconds. Export it as glTF.",
                          time_limit.count()));
}

}  // namespace rasterd
