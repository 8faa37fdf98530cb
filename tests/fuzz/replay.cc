// rasterd-fuzz --target=NAME FILE... without libFuzzer: prints how each file fares.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "tests/fuzz/targets.h"

int main(int argc, char** argv) {
  const rasterd::FuzzTarget target = rasterd::ChooseTarget(argc, argv);
  for (int i = 2; i < argc; ++i) {
    const std::ifstream file(argv[i], std::ios::binary);
    if (!file) return 2;
    std::ostringstream input;
    input << file.rdbuf();
    fmt::print("{}\n", rasterd::RunTarget(target, input.str()));
  }
  return 0;
}
