#pragma once
#include <chrono>
#include <string>
#include <vector>

#include "core/base/buffer.h"

// A library that may crash or hang reads its formats in a child program, which lies beside the
// executable. The child is given the model's bytes, and can open no file.
namespace rasterd {

struct ChildResult {
  int status = 0;  // as waitpid gives it
  Bytes output;
};

// Runs `command` with `input` as the file on its standard input, and with no environment and no
// other descriptor of ours. `memory` is charged for as long as it runs. Past `time_limit` or on a
// stop, kills it and throws. Thread-safe.
ChildResult RunChild(std::vector<std::string> command, ByteView input, uint64_t memory,
                     std::chrono::seconds time_limit);

}  // namespace rasterd
