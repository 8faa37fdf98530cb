#pragma once
#include <algorithm>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace rasterd {

// Decides the exit status and the HTTP status.
enum class ErrorKind {
  kUnreadable,  // the request or command line itself is malformed
  kInvalid,     // a scene or model that cannot be rendered
  kTooLarge,    // past a stated limit
  kStopped,     // cancelled, or past its deadline
  kSystem,      // not the input's fault
};

// A failure that the user is told about. `code` is a stable snake_case name; what() is a sentence
// with the cause, the place and the remedy; `pointer` is a JSON Pointer into the scene, if any.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind error_kind, std::string error_code, const std::string& detail,
        std::string json_pointer = "")
      : std::runtime_error(detail),
        kind(error_kind),
        code(std::move(error_code)),
        pointer(std::move(json_pointer)) {}

  ErrorKind kind;
  std::string code;
  std::string pointer;
};

inline void ThrowIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::kStopped, "stopped", "The work was stopped.");
}

// Throws if the current WorkLimits say to stop, or have run out of memory. Parallel loops call it
// for each index; any other loop that can run for long calls it itself. It costs a few loads.
void ThrowIfStopped();

// Something that was skipped or replaced.
struct Warning {
  std::string code;
  std::string message;

  bool operator==(const Warning&) const = default;
};

// Warnings in the order they arose, each once. Not thread-safe: that order is part of the output.
class Warnings {
 public:
  void Add(Warning warning) {
    if (list_.size() > kMost || std::ranges::find(list_, warning) != list_.end()) return;
    if (list_.size() == kMost) warning = {"more_warnings", "Further warnings are left out."};
    list_.push_back(std::move(warning));
  }
  void Add(const Warnings& others) {
    for (const Warning& warning : others.list_) Add(warning);
  }
  [[nodiscard]] const std::vector<Warning>& List() const { return list_; }

 private:
  static constexpr size_t kMost = 200;
  std::vector<Warning> list_;
};

}  // namespace rasterd
