// Writes the man page and the shells' completions into the current folder.
#include <fstream>
#include <string>

#include "manual.h"

namespace {

bool Write(const char* name, const std::string& text) {
  return (std::ofstream(name) << text).flush().good();
}

}  // namespace

int main() {
  const bool written = Write("rasterd.1", rasterd::ManPage()) &&
                       Write("rasterd.bash", rasterd::BashCompletion()) &&
                       Write("_rasterd", rasterd::ZshCompletion()) &&
                       Write("rasterd.fish", rasterd::FishCompletion());
  return written ? 0 : 1;
}
