#include "host/child/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/base/error.h"
#include "core/base/paths.h"

namespace rasterd {

namespace {

std::filesystem::path& OwnFile() {
  static auto* const kFile = new std::filesystem::path;  // threads may outlast `main`
  return *kFile;
}

}  // namespace

void SetOwnFile(const std::string& path) { OwnFile() = path; }

std::string ProgramBesideThis(std::string_view name) {
  std::filesystem::path own = OwnFile();
  if (own.empty()) own = std::filesystem::read_symlink("/proc/self/exe");
  return own.replace_filename(name);
}

Process::Process(std::vector<std::string> command, int input, int output, Environment environment,
                 int errors) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& s) { return s.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int place = STDIN_FILENO;
  for (const int descriptor : {input, output, errors}) {
    if (descriptor == kNowhere) {
      posix_spawn_file_actions_addopen(&actions, place++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, descriptor, place++);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  char* const no_environment = nullptr;
  const int failure = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(),
                                  environment == Environment::kEmpty ? &no_environment : environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return;
  throw Error(ErrorKind::kSystem, "child_failed",
              fmt::format("Could not start {}: {}.", BaseNameOf(command[0]),
                          std::system_category().message(failure)));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  Wait();
}

int Process::Wait(const std::stop_token& stop) {
  {
    // It is not reaped while it may be killed, so its number cannot be another's.
    const std::stop_callback killer(stop, [this] { kill(id_, SIGKILL); });
    siginfo_t ignored;
    TEMP_FAILURE_RETRY(waitid(P_PID, id_, &ignored, WEXITED | WNOWAIT));
  }
  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  return status;
}

std::optional<int> Process::WaitFor(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::stop_source end;
  const std::stop_callback passer(stop, [&] { end.request_stop(); });
  std::atomic<bool> late = false;
  const std::jthread timer([&](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, ended, time, [] { return false; });
    late = !ended.stop_requested();
    end.request_stop();
  });
  const int status = Wait(end.get_token());
  return late ? std::nullopt : std::optional(status);
}

uint64_t ResidentBytes(pid_t id) {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", id != 0 ? id : getpid())) >> mapped_pages >>
      resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace rasterd
