#pragma once
#include <optional>
#include <string>

#include "core/import/import.h"

namespace rasterd {

// Reads the DAE file that a ZAE's manifest.xml names, or those that a KMZ's KML file places.
// `folder` is where that lies in `archive`: empty, or with a slash at its end. Nothing if there is
// no such file, or if it names none that is there. Those that are not there go into `warnings`.
std::optional<Model> ReadDaePackage(const FileSource& archive, const std::string& folder,
                                    Warnings& warnings);

}  // namespace rasterd
