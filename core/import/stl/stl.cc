#include "core/import/stl/stl.h"

#include "core/import/stl/binary.h"
#include "core/import/stl/text.h"

namespace rasterd {

bool IsStl(ByteView bytes) { return IsTextStl(bytes) || IsBinaryStl(bytes); }

Model ReadStl(const ModelFile& file) {
  Model model = IsTextStl(file.bytes.view) ? ReadTextStl(file) : ReadBinaryStl(file);
  model.up = {0, 0, 1};
  return model;
}

}  // namespace rasterd
