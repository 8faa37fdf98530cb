#pragma once
#include <string>
#include <vector>

#include "server/cli/command.h"

namespace rasterd {

// Each is defined in the file of its name, and listed in commands.cc.
Command RenderCommand();
Command ThumbsCommand();
Command InspectCommand();
Command ExplainCommand();
Command CompareCommand();
Command CheckCommand();
Command BenchCommand();
Command ServeCommand();
Command WorkerCommand();  // in serve.cc
Command HealthCommand();

std::vector<Command> AllCommands();

inline constexpr std::string_view kAbout =
    "rasterd renders 3D models and JSON scenes to images, with the same bytes on every CPU.";
inline constexpr std::string_view kExitStatuses =
    "0 done, 1 images differ or part of a batch failed, 2 bad input or usage,\n3 anything else.";

// Runs the program on the words after its name, and reports any error.
ExitStatus RunCommandLine(std::vector<std::string> words);

}  // namespace rasterd
