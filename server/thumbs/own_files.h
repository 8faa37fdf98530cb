#pragma once
#include <filesystem>
#include <string>

#include "core/base/buffer.h"
#include "server/thumbs/record.h"

// Tells the thumbnails that a run wrote from files that the user added or edited, which must not be
// lost. A `file` is relative to the output folder.
namespace rasterd {

inline constexpr const char* kSetAsideFolder = "replaced";  // in the state folder

void NoteWritten(Record& record, const std::string& file, ByteView bytes);

// Whether the file is there, and is as the record's model left it.
bool IsAsWritten(const Record& record, const std::filesystem::path& output,
                 const std::string& file);

// Moves a file into kSetAsideFolder, beside any earlier one of its name. Throws Error.
void SetAside(const std::filesystem::path& output, const std::string& file);

}  // namespace rasterd
