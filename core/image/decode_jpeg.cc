#include <algorithm>
#include <span>
#include <string_view>

#include "core/base/error.h"
#include "core/base/work_limits.h"
#include "core/image/channels.h"
#include "core/image/codecs.h"
#include "core/image/jpeg_session.h"

namespace rasterd {
namespace {

// Adobe's files store each ink inverted.
void InksToRgb(std::span<Rgba8> row) {
  for (Rgba8& pixel : row) pixel = WithBlackInk(pixel, pixel.a);
}

// The library calls this for each row of blocks in each scan, and for each row of pixels.
void CheckProgress(j_common_ptr codec) {
  JpegSession::Of(codec).Guard([&] {
    ThrowIfStopped();
    constexpr int kMostScans = 500;
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMostScans) {
      ThrowDamagedImage("JPEG", "Progressive JPEG image has more than 500 scans");
    }
  });
}

class JpegReader {
 public:
  explicit JpegReader(ByteView bytes) : file_size_(bytes.size()) {
    session_.Run([&] {
      jpeg_create_decompress(&codec_);
      jpeg_mem_src(&codec_, bytes.data(), bytes.size());
      jpeg_read_header(&codec_, TRUE);
    });
    CheckWarning();
  }

  [[nodiscard]] ImageSize Size() const {
    // The library would fill in what is missing, for seconds. A block takes at least one bit, but
    // for the rare arithmetic coding, which the slack allows for.
    constexpr size_t kMostPixelsPerByte = 512;
    constexpr size_t kSlack = 1 << 22;
    return CheckedImageSize(codec_.image_width, codec_.image_height,
                            file_size_ * kMostPixelsPerByte + kSlack);
  }

  void Decode(const PixelRows& rows) {
    const ForeignMemory memory(MemoryToDecode());
    const bool inks = codec_.jpeg_color_space == JCS_CMYK || codec_.jpeg_color_space == JCS_YCCK;
    codec_.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    codec_.progress = &progress_;
    bool has_all_scans = false;
    session_.Run([&] {
      jpeg_start_decompress(&codec_);
      while (codec_.output_scanline < codec_.output_height) {
        Rgba8* row = rows.Row(codec_.output_scanline);
        uint8_t* samples = &row->r;
        jpeg_read_scanlines(&codec_, &samples, 1);
        if (inks) InksToRgb(std::span(row, rows.size.width));
      }
      has_all_scans = HasAllScans();
      jpeg_finish_decompress(&codec_);
    });
    // With Huffman codes, a cut within a scan gives a warning of its own.
    const bool is_whole =
        has_all_scans && codec_.arith_code == FALSE && session_.FirstWarning().empty();
    if (session_.LacksEnd() && !is_whole) ThrowDamagedImage("JPEG", "it is cut short");
    CheckWarning();
  }

 private:
  // A few rows of blocks, and for a file of several scans, every block's coefficients.
  size_t MemoryToDecode() {
    constexpr size_t kTables = 64 << 10;
    constexpr size_t kBytesPerColumn = 192;
    size_t bytes = kTables + kBytesPerColumn * codec_.image_width;
    if (jpeg_has_multiple_scans(&codec_) == FALSE) return bytes;
    for (const jpeg_component_info& part : std::span(codec_.comp_info, codec_.num_components)) {
      bytes += sizeof(JBLOCK) * (part.width_in_blocks + part.h_samp_factor) *
               (part.height_in_blocks + part.v_samp_factor);
    }
    return bytes;
  }

  [[nodiscard]] bool HasAllScans() const {
    for (int i = 0; i < codec_.num_components; ++i) {
      if (codec_.comp_info[i].quant_table == nullptr) return false;
      const auto is_exact = [](int missing_bits) { return missing_bits == 0; };
      if (codec_.coef_bits != nullptr && !std::ranges::all_of(codec_.coef_bits[i], is_exact)) {
        return false;
      }
    }
    return true;
  }

  void CheckWarning() const {
    if (!session_.FirstWarning().empty()) ThrowDamagedImage("JPEG", session_.FirstWarning());
  }

  size_t file_size_;
  jpeg_progress_mgr progress_ = {CheckProgress};
  jpeg_decompress_struct codec_{};
  JpegSession session_{codec_};
};

}  // namespace

ImageSize MeasureJpeg(ByteView bytes) { return JpegReader(bytes).Size(); }

void DecodeJpeg(ByteView bytes, const PixelRows& rows) { JpegReader(bytes).Decode(rows); }

}  // namespace rasterd
