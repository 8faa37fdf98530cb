#include "core/image/animation.h"

#include "core/image/codecs.h"
#include "core/image/png_rows.h"

namespace rasterd {

std::vector<StillFrame> SplitFrames(const SharedBytes& file) {
  const std::string_view text = AsText(file.view);
  std::vector<StillFrame> frames;
  if (text.starts_with(kPngSignature)) frames = SplitPngFrames(file.view);
  if (text.starts_with(kWebpStart)) frames = SplitWebpFrames(file.view);
  if (frames.empty()) frames.push_back({file});
  return frames;
}

}  // namespace rasterd
