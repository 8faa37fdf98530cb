#pragma once
#include <optional>
#include <string>

#include "core/import/zip/archive.h"

// Where things are in the archive of a 3MF file.
namespace rasterd {

// Empty unless the whole package lies in one folder, as when it was unpacked and zipped again.
std::string PackageFolder(const Archive& archive);

// The root part that the relationships name, which need not exist. Nothing if they cannot be read.
std::optional<std::string> NamedRoot(const Archive& archive);

// The entry that is the root part by its name and place, if any is.
std::optional<std::string> UsualRoot(const Archive& archive);

}  // namespace rasterd
