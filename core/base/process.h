#pragma once
#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace rasterd {

// The path of a program that is installed in the same folder as the running one.
std::string ProgramBesideThis(std::string_view name);

// A child process, which is killed when this is destroyed.
class Process {
 public:
  enum class Environment { kEmpty, kInherited };
  static constexpr int kNowhere = -1;

  // The child gets `input` and `output` as its standard ones, and no other descriptor of ours.
  // Throws an Error, whose code is "child_failed".
  Process(std::vector<std::string> command, int input, int output, Environment environment);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // True if it exited with status 0.
  bool Wait();

 private:
  pid_t id_ = 0;
};

}  // namespace rasterd
