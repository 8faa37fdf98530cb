#pragma once
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/files.h"
#include "core/scene/model.h"

namespace rasterd {

// A model file to read.
struct ModelFile {
  std::string path;  // in `files`; side files are relative to it, and messages name it
  SharedBytes bytes;
  const FileSource& files;
  std::stop_token stop;  // if given, it stands in for that of the current WorkLimits
  std::string member;    // for a zip, the model in it to read; if empty, the largest
};

struct ModelFormat {
  std::string_view name;                     // becomes Model::format
  std::vector<std::string_view> extensions;  // lower case, with the dot
  // Whether a whole file is of this format. Quick whatever the file's size, and throws only as
  // ThrowIfStopped does.
  bool (*recognizes)(ByteView bytes);
  // Its Errors give the cause and the place; ImportModel puts the file's name before them.
  Model (*read)(const ModelFile& file);
  // If it is not empty, this child program converts the file, and `read` gets its answer.
  std::string_view program;
};

// Every format, in the order in which content is tested. "zip" is one of them.
std::span<const ModelFormat> ModelFormats();

// Null if there is none. Extensions are read in any letter case.
const ModelFormat* FormatOfName(std::string_view path);
const ModelFormat* FormatOfContent(ByteView bytes);

// "kit.zip#part.stl" is the file "kit.zip" and the member "part.stl". A '#' that does not follow
// a zip's extension or an asset id is part of the file's name.
struct ModelReference {
  std::string path;
  std::string member;
};
ModelReference SplitModelReference(std::string_view reference);

// Recognises the format by content, else by extension, and reads the model. Throws an Error that
// names the file and the place in it; a model with nothing to draw is one.
Model ImportModel(const ModelFile& file);

}  // namespace rasterd
