#pragma once
#include <string>
#include <string_view>

namespace rasterd {

using FuzzTarget = void (*)(std::string_view input);

// The target that the first argument names, as --target=NAME. Lists them all and exits if none.
FuzzTarget ChooseTarget(int argc, char** argv);

// Returns "ok", or the Error's code and message. Any other exception is a finding, and escapes.
std::string RunTarget(FuzzTarget target, std::string_view input);

}  // namespace rasterd
