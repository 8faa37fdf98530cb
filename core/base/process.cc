#include "core/base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <system_error>

#include "core/base/error.h"

namespace rasterd {

std::string ProgramBesideThis(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

Process::Process(std::vector<std::string> command, int input, int output, Environment environment) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& s) { return s.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (output == kNowhere) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  } else {
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  }
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  char* const no_environment = nullptr;
  const int failure = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(),
                                  environment == Environment::kEmpty ? &no_environment : environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return;
  throw Error(
      ErrorKind::kSystem, "child_failed",
      fmt::format("Could not start {}: {}.", command[0], std::system_category().message(failure)));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  Wait();
}

bool Process::Wait() {
  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  return status == 0;
}

}  // namespace rasterd
