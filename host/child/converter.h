#pragma once
#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

struct ChildResult {
  bool succeeded = false;  // it exited with status 0
  Bytes output;
};

// Runs `command` with `input` as the file on its standard input, and with no environment and no
// other descriptor of ours. Past `time_limit` or on `stop`, kills it and throws. Thread-safe.
ChildResult RunChild(std::vector<std::string> command, ByteView input,
                     std::chrono::seconds time_limit, const std::stop_token& stop);

}  // namespace rasterd
