#pragma once
#include "core/base/buffer.h"

namespace rasterd {

struct ModelFormat;

// Runs the format's program on a file, and returns its answer. Throws Error.
using Converter = SharedBytes (*)(const ModelFormat& format, ByteView file);

// core starts no process, so it reads such formats only once it has been handed a converter.
// Linking host/child does that.
void UseConverter(Converter converter);

}  // namespace rasterd
