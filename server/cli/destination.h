#pragma once
#include <optional>
#include <string>
#include <vector>

#include "proto/request.h"
#include "server/cli/command.h"

// What the -o of `rasterd render` means. Functions throw a usage Error.
namespace rasterd {

struct Destination {
  enum class Kind { kFile, kFolder, kStandardOutput, kStream };
  Kind kind;
  std::string path;
};

// The animation that stands in for the views' colour, if -o names one picture for a turntable or
// for frames.
std::optional<std::string> AnimationForFile(const Arguments& arguments, const Request& request);

// Without -o, it is named after the input.
Destination DestinationOf(const Arguments& arguments, const std::string& input_name,
                          const std::vector<std::string>& outputs);

// The output that holds the same buffer as `output`, in the format that the file's name asks for.
// Nothing if `output` is in that format.
std::optional<std::string> OutputForFile(const std::string& output, const std::string& path);

}  // namespace rasterd
