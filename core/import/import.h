#pragma once
#include <stop_token>
#include <string>

#include "core/import/files.h"
#include "core/scene/model.h"

namespace rasterd {

// A model file to read.
struct ModelFile {
  std::string path;  // in `files`; side files are relative to it, and messages name it
  SharedBytes bytes;
  const FileSource& files;
  std::stop_token stop;
};

// Recognises the format by content, and reads the model. Throws an Error that names the file and
// the place in it.
Model ImportModel(const ModelFile& file);

}  // namespace rasterd
