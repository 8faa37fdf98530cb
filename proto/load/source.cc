#include "proto/load/source.h"

#include "core/import/import.h"

namespace rasterd {

std::shared_ptr<const Model> Source::LoadModel(const std::string& name) const {
  const ModelReference reference = SplitModelReference(name);
  const SourceFile file = Open(reference.path);
  return std::make_shared<const Model>(
      ImportModel({file.path, file.bytes, *file.files, {}, reference.member}));
}

}  // namespace rasterd
