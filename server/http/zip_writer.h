#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

// Writes a zip archive of any size from front to back, a piece at a time, so that it can be sent as
// it is made. libzip writes a whole archive in one call, and only to a sink that can seek. Nothing
// is compressed, since images already are, and equal entries give equal bytes.
class ZipWriter {
 public:
  // Throws an Error if the name is too long.
  void Add(const std::string& name, const SharedBytes& content) { AddJoined(name, {&content, 1}); }
  void AddJoined(const std::string& name, std::span<const SharedBytes> parts);
  void Finish();

  // The archive's pieces since the last call.
  std::vector<SharedBytes> Take() { return std::exchange(pieces_, {}); }

 private:
  std::vector<SharedBytes> pieces_;
  std::string directory_;
  uint64_t entries_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace rasterd
