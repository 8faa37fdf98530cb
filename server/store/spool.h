#pragma once
#include "server/store/data_folder.h"

namespace rasterd {

// Gathers bytes in memory, and then in a file with no name. Functions throw Error.
class Spool {
 public:
  explicit Spool(const DataFolder& data) : data_(data) {}

  // Moves to the file once it holds more than `most_in_memory`.
  void Append(ByteView bytes, size_t most_in_memory);
  // Leaves the spool empty.
  SharedBytes Take();
  void Clear();

 private:
  const DataFolder& data_;
  Bytes memory_;
  Descriptor file_;
};

}  // namespace rasterd
