#include "core/image/jpeg_session.h"

#include <jerror.h>

#include <new>

#include "core/image/codecs.h"

namespace rasterd {

void JpegSession::Attach() {
  codec_->client_data = this;
  codec_->err = jpeg_std_error(&errors_);
  errors_.output_message = [](j_common_ptr codec) {
    codec->err->format_message(codec, Of(codec).message_.data());
  };
  errors_.error_exit = [](j_common_ptr codec) {
    Of(codec).Guard([&] {
      if (codec->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
      codec->err->output_message(codec);
      ThrowDamagedImage("JPEG", Of(codec).message_.data());
    });
  };
}

}  // namespace rasterd
