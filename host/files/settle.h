#pragma once
#include <sys/stat.h>

#include "host/files/mapped_file.h"

namespace rasterd {

// A file's size and times do not always show a change: not within one tick of the file system's
// clock, nor through a shared mapping of a page that is already waiting to be written.
//
// This tries to make sure that they will show every change from now on, and returns whether they
// will. If so, what is read afterwards is the file's content for as long as it has this status.
bool Settle(int descriptor, const struct stat& status);
bool Settle(const MappedFile& file);

}  // namespace rasterd
