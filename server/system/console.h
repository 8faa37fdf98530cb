#pragma once
#include <string_view>

#include "core/base/error.h"

// Nothing here is buffered.
namespace rasterd {

// Writes to standard output as it is. Throws Error.
void PrintResult(std::string_view text);

// The same for whole lines that may hold names from a file: other controls are escaped.
void PrintLines(std::string_view text);

// Writes one line to standard error, with its control characters escaped.
void PrintMessage(std::string_view line);

void PrintWarnings(const Warnings& warnings);

}  // namespace rasterd
