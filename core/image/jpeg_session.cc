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
  errors_.emit_message = [](j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    const bool harmless = level >= 0 || code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_NOT_SEQUENTIAL || code == JWRN_ADOBE_XFORM;
    if (code == JWRN_JPEG_EOF) {
      Of(codec).lacks_end_ = true;
    } else if (!harmless && Of(codec).FirstWarning().empty()) {
      codec->err->output_message(codec);
    }
  };
  errors_.error_exit = [](j_common_ptr codec) {
    Of(codec).Guard([&] {
      if (codec->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
      if (codec->err->msg_code == JERR_FRACT_SAMPLE_NOTIMPL) {
        ThrowUnsupportedImage("a JPEG whose channels are sampled at rates that do not divide");
      }
      codec->err->output_message(codec);
      ThrowDamagedImage("JPEG",
                        Of(codec).LacksEnd() ? "it is cut short" : Of(codec).message_.data());
    });
  };
}

}  // namespace rasterd
