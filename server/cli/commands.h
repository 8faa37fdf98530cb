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
Command HealthCommand();

// Runs the program on the words after its name, and reports any error.
ExitStatus RunCommandLine(std::vector<std::string> words);

}  // namespace rasterd
