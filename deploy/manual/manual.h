#pragma once
#include <string>

namespace rasterd {

// Each describes every command of AllCommands(), with its flags.
std::string ManPage();
std::string BashCompletion();
std::string ZshCompletion();
std::string FishCompletion();

}  // namespace rasterd
