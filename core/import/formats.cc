#include "core/import/import.h"

namespace rasterd {

std::span<const ModelFormat> ModelFormats() {
  // Formats with a signature come first: binary STL and OBJ have none.
  static const std::vector<ModelFormat> kFormats = {};
  return kFormats;
}

}  // namespace rasterd
