#pragma once
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/raster/stats.h"
#include "proto/manifest.h"
#include "proto/request.h"
#include "proto/source.h"

// Everything here runs on the caller's oneTBB arena, and throws Error.
namespace rasterd {

// Takes each finished output, on the thread that called Render, in the order of OutputNames().
using OutputSink = std::function<void(const std::string& name, Bytes bytes)>;

// Loads, draws and encodes. Each view goes to the sink before the next is drawn, so a render of
// several views can fail after some were written.
Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                const std::stop_token& stop = {});

// A scene with its models loaded and its cameras resolved, to be drawn many times.
class PreparedScene {
 public:
  PreparedScene(const Request& request, const Source& source, const std::stop_token& stop = {});
  ~PreparedScene();

  // Draws every view, with all that its outputs need, and encodes nothing. Returns the last
  // view's counts.
  GeometryStats Draw(const std::stop_token& stop = {});

  [[nodiscard]] const Warnings& LoadWarnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rasterd
