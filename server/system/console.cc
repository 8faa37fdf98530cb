#include "server/system/console.h"

#include <tuple>

#include "core/base/descriptor.h"
#include "host/files/errors.h"
#include "server/system/text.h"

namespace rasterd {

void PrintResult(std::string_view text) {
  if (!WriteAll(STDOUT_FILENO, AsBytes(text))) throw FileError("write to", "standard output");
}

void PrintLines(std::string_view text) {
  std::string printable;
  while (!text.empty()) printable += Printable(TakeUntil(text, "\n")) + "\n";
  PrintResult(printable);
}

void PrintMessage(std::string_view line) {
  std::ignore = WriteAll(STDERR_FILENO, AsBytes(Printable(line) + "\n"));
}

void PrintWarnings(const Warnings& warnings) {
  for (const Warning& warning : warnings.List()) PrintMessage("warning: " + warning.message);
}

}  // namespace rasterd
