#pragma once
#include <cerrno>
#include <string_view>

#include "core/base/error.h"
#include "core/base/work_limits.h"

namespace rasterd {

// "Cannot VERB PATH: the system's reason." A wrong path or permission is the user's to mend, and so
// is of kind kInvalid; a full or failing disk is of kind kSystem.
Error FileError(std::string_view verb, std::string_view path, int number = errno);

inline constexpr const char* kMemoryLimitCode = "memory_limit";
Error ErrorOf(const MemoryShortage& shortage);

// Whatever is being handled, as an Error of bounded length. Call it only in a catch block.
Error CurrentError();

// The error's sentence, after its JSON Pointer unless it names the place itself.
std::string PlacedDetail(const Error& error);

}  // namespace rasterd
