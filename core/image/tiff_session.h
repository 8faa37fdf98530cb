#pragma once
#include <tiffio.h>

#include <array>
#include <cstdint>
#include <memory>

#include "core/base/buffer.h"

namespace rasterd {

// A TIFF file's first image, open in libtiff, whose memory is charged. One to a thread at a time.
class TiffSession {
 public:
  // `bytes` must outlive this. Throws if the file cannot be opened.
  explicit TiffSession(ByteView bytes);
  TiffSession(const TiffSession&) = delete;
  TiffSession& operator=(const TiffSession&) = delete;

  [[nodiscard]] TIFF* Handle() const { return handle_.get(); }

  // `absent` if the tag is, and has no default.
  template <class Value>
  [[nodiscard]] Value Field(uint32_t tag, Value absent = {}) const {
    TIFFGetFieldDefaulted(Handle(), tag, &absent);
    return absent;
  }

  // After a call to the library. Throws the cause unless it succeeded.
  void Check(bool succeeded) const;

 private:
  ByteView bytes_;
  uint64_t place_ = 0;
  std::array<char, 200> first_error_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_ = {nullptr, TIFFClose};
};

}  // namespace rasterd
