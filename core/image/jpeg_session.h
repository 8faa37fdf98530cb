#pragma once
#include <array>
#include <cstdio>
#include <string_view>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "core/image/foreign_calls.h"

namespace rasterd {

// Turns libjpeg's errors into exceptions, and frees its memory.
class JpegSession : public ForeignCalls {
 public:
  // `codec` is a zeroed jpeg_compress_struct or jpeg_decompress_struct, which must outlive this.
  template <class Codec>
  explicit JpegSession(Codec& codec) : codec_(reinterpret_cast<j_common_ptr>(&codec)) {
    Attach();
  }
  JpegSession(const JpegSession&) = delete;
  JpegSession& operator=(const JpegSession&) = delete;
  ~JpegSession() { jpeg_destroy(codec_); }

  template <class Codec>
  static JpegSession& Of(Codec* codec) {
    return *static_cast<JpegSession*>(codec->client_data);
  }

  // The first warning that the library has made up pixels. Empty if there was none.
  [[nodiscard]] std::string_view FirstWarning() const { return message_.data(); }
  // Whether the library has had to supply the end marker.
  [[nodiscard]] bool LacksEnd() const { return lacks_end_; }

 private:
  void Attach();

  j_common_ptr codec_;
  jpeg_error_mgr errors_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
  bool lacks_end_ = false;
};

}  // namespace rasterd
