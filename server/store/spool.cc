#include "server/store/spool.h"

#include <cstring>

#include "host/files/read_file.h"

namespace rasterd {

void Spool::Append(ByteView bytes, size_t most_in_memory) {
  if (bytes.empty()) return;
  if (!file_.IsOpen() && memory_.size() + bytes.size() > most_in_memory) {
    file_ = data_.MakeScratchFile();
    data_.Append(file_, std::exchange(memory_, {}));
  }
  if (file_.IsOpen()) return data_.Append(file_, bytes);
  const size_t start = memory_.size();
  memory_.resize(start + bytes.size());
  std::memcpy(&memory_[start], bytes.data(), bytes.size());
}

SharedBytes Spool::Take() {
  if (!file_.IsOpen()) return SharedBytes::Own(std::exchange(memory_, {}));
  const Descriptor file = std::move(file_);
  return ReadFile("/proc/self/fd/" + std::to_string(file.Number())).bytes;
}

void Spool::Clear() {
  memory_ = Bytes();
  file_ = Descriptor();
}

}  // namespace rasterd
