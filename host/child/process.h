#pragma once
#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace rasterd {

// The path of a program that is installed in the same folder as the running one.
std::string ProgramBesideThis(std::string_view name);

// For a shared library, whose programs lie beside it and not beside the executable. Call it first.
void SetOwnFile(const std::string& path);

// Of the memory of the process with this id that is in RAM now; 0 stands for this process.
uint64_t ResidentBytes(pid_t id = 0);

// A child process, which is killed when this is destroyed.
class Process {
 public:
  enum class Environment { kEmpty, kInherited };
  static constexpr int kNowhere = -1;

  // The child gets `input`, `output` and `errors` as its standard ones, and no other descriptor of
  // ours. Throws an Error, whose code is "child_failed".
  Process(std::vector<std::string> command, int input, int output, Environment environment,
          int errors = kNowhere);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Kills it on `stop`. Returns the wait status, which is 0 if it exited with 0.
  int Wait(const std::stop_token& stop = {});
  // The same, but also kills it once `time` has passed, and then gives nothing.
  std::optional<int> WaitFor(std::chrono::milliseconds time, const std::stop_token& stop);

  [[nodiscard]] pid_t Id() const { return id_; }

 private:
  pid_t id_ = 0;
};

}  // namespace rasterd
