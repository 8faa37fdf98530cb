#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/compare/driver.h"
#include "core/frame/frame.h"
#include "core/inspect/explain.h"
#include "core/scene/scene.h"
#include "proto/load/source.h"
#include "proto/report/manifest.h"
#include "proto/request.h"

namespace rasterd {

// A scene with its models loaded and its cameras resolved, to be drawn many times. It works on the
// caller's oneTBB arena, and throws Error.
class PreparedScene {
 public:
  // Without `gpu`, a request that depends on the driver can be explained, but not drawn.
  PreparedScene(const Request& request, const Source& source, GpuDriver* gpu = nullptr);
  ~PreparedScene();

  // Draws every view, and encodes nothing. Returns the last view's counts.
  GeometryStats Draw();
  // Draws one view, with all that the outputs need. The frame is valid until the next drawing.
  const Frame& DrawView(size_t index);
  // Tells how one pixel of a view's colour comes about.
  Explanation ExplainView(size_t index, int x, int y);

  // Each view's name and resolved camera, in order. Later calls get none.
  std::vector<ViewRecord> TakeViewRecords();
  [[nodiscard]] const View& ViewAt(size_t index) const;
  [[nodiscard]] const Scene& Posed() const;
  // No depth in any view is greater. It reads all the geometry, once for each view.
  [[nodiscard]] double Farthest() const;
  // If the scene's own lighting leaves this frame all but black.
  [[nodiscard]] std::optional<Warning> WarnOfDarkness(const Frame& frame) const;
  [[nodiscard]] const Warnings& LoadWarnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// What `strict` does: throws the first warning, if there is one, as an Error.
void RefuseWarnings(const Warnings& warnings);

}  // namespace rasterd
