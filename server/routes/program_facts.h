#pragma once
#include <string>

namespace rasterd {

// The playground's program.js: the model formats, the buffers that are pictures, and the orbit
// camera's default angles. server/web/playground/program.d.ts has their types.
std::string ProgramFactsModule();

}  // namespace rasterd
