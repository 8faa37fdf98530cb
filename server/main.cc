#include <cstdlib>
#include <string>
#include <vector>

#include "server/cli/commands.h"

int main(int argc, char** argv) {
  const int status = rasterd::RunCommandLine({argv + 1, argv + argc});
#if defined(__SANITIZE_ADDRESS__)
  return status;  // leaks are checked on the way out
#else
  // Everything is written by now, and unloading libraries and threads would only cost time.
  std::_Exit(status);
#endif
}
