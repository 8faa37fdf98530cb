#pragma once
#include <string>

#include "core/base/descriptor.h"
#include "host/files/lookup.h"

namespace rasterd {

// An open regular file, for a process that keeps what it makes of it. The stamp covers the content,
// which is read for that only until the file's status can vouch for it. Reading gives a copy of
// that very content. Both throw an Error with `name` if the file changes meanwhile.
Answer StampedFile(Descriptor file, const std::string& name);

}  // namespace rasterd
