#include "host/child/converter.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <system_error>

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/base/work_limits.h"
#include "core/import/bad_model.h"
#include "core/import/converter.h"
#include "core/import/import.h"
#include "core/import/limits.h"
#include "host/child/process.h"

namespace rasterd {
namespace {

[[noreturn]] void ThrowSystem(std::string_view action, int number) {
  throw Error(ErrorKind::kSystem, "child_failed",
              fmt::format("Could not {}: {}.", action, std::system_category().message(number)));
}

Bytes ReadAnswer(const Descriptor& file) {
  const off_t size = lseek(file.Number(), 0, SEEK_END);
  CheckLimit(size, kExpandedBytes);
  const ForeignMemory in_file(size);
  Bytes answer(size);
  if (lseek(file.Number(), 0, SEEK_SET) != 0 || ReadAll(file.Number(), answer) != size) {
    ThrowSystem("read the reader's answer", errno);
  }
  return answer;
}

// The child's whole cap is charged. So under a budget it starts with a share that leaves room for
// other work, and runs again with twice as much for as long as it lacks memory.
ChildResult RunWithinBudget(const ModelFormat& format, ByteView file) {
  constexpr uint64_t kProgram = uint64_t{16} << 20;  // its code and its stack
  constexpr uint64_t kLeast = uint64_t{32} << 20;
  const uint64_t beside_heap = kProgram + file.size();
  const uint64_t most = (uint64_t{1} << 30) + 64 * file.size();
  const MemoryAccount* account = CurrentLimits().memory;
  uint64_t cap = account != nullptr
                     ? std::clamp(account->Room() / 4, kLeast, kLeast + 32 * file.size())
                     : most;
  for (;;) {
    ChildResult result =
        RunChild({ProgramBesideThis(format.program), std::string(format.name), std::to_string(cap)},
                 file, beside_heap + cap, std::chrono::seconds(20 + (file.size() >> 20)));
    const bool lacked_memory = WIFEXITED(result.status) && WEXITSTATUS(result.status) == ENOMEM;
    if (!lacked_memory || cap == most || account == nullptr) return result;
    // Once there is no room for a step, the charge for the next run is refused.
    const uint64_t room = account->Room() / 16 * 15;
    cap = std::min(most, std::clamp(room - std::min(room, beside_heap), cap + cap / 4, 2 * cap));
  }
}

SharedBytes ConvertInChild(const ModelFormat& format, ByteView file) {
  ChildResult result = RunWithinBudget(format, file);
  if (result.status == 0) return SharedBytes::Own(std::move(result.output));
  constexpr size_t kMostQuoted = 300;
  const std::string_view cause = Trim(AsText(result.output).substr(0, kMostQuoted));
  throw BadModel(fmt::format("The file cannot be read ({}). Export it again, or as glTF.",
                             cause.empty() ? "its reader crashed or ran out of memory" : cause));
}

}  // namespace

// The build names this symbol, so that it is in every program that links this folder.
extern "C" const bool kRasterdConvertsInChild = (UseConverter(ConvertInChild), true);

ChildResult RunChild(std::vector<std::string> command, ByteView input, uint64_t memory,
                     std::chrono::seconds time_limit) {
  const Descriptor answer(memfd_create("answer", MFD_CLOEXEC));
  ChildResult result;
  {
    const ForeignMemory of_child(memory);
    const Descriptor file(memfd_create("model", MFD_CLOEXEC));
    if (!answer.IsOpen() || !file.IsOpen() || !WriteAll(file.Number(), input)) {
      ThrowSystem("hand the model to its reader", errno);
    }
    Process process(std::move(command), file.Number(), answer.Number(),
                    Process::Environment::kEmpty);
    const std::optional<int> status = process.WaitFor(time_limit, CurrentLimits().stop);
    ThrowIfStopped();
    if (!status) {
      throw Error(ErrorKind::kTooLarge, "model_too_slow",
                  fmt::format("Reading the model took more than {} seconds. Export it as glTF.",
                              time_limit.count()));
    }
    result.status = *status;
  }
  result.output = ReadAnswer(answer);
  return result;
}

}  // namespace rasterd
