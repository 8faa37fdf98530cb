#include "core/frame/passes/lighting.h"
#include "core/frame/passes/passes.h"

namespace rasterd {

Pass BackgroundPass(Channel image) {
  return {.reads = {ResourceOf<Lighting>(), image},
          .writes = {image},
          .run = [image](Drawing& drawing) {
            const auto& background = drawing.values.Get<Lighting>().varied_background;
            if (background) PaintBackground(*background, ColorsOf(image, drawing.frame));
          }};
}

}  // namespace rasterd
