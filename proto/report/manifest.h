#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/compare/diff.h"
#include "core/frame/frame.h"
#include "core/raster/stats.h"
#include "core/scene/camera.h"
#include "core/scene/left_out.h"
#include "proto/load/shown_plate.h"

// All JSON text from proto/ is valid UTF-8: other bytes in a name or message become U+FFFD.
namespace rasterd {

struct OutputRecord {
  std::string name;
  uint64_t bytes = 0;
  std::string sha256;  // in lower-case hex
};

struct ViewRecord {
  std::string name;  // empty when the scene has no `views`
  GeometryStats stats;
  std::vector<StageTime> times;
  double encode_ms = 0;
  Camera camera;                           // with nothing left to fit
  std::shared_ptr<const DiffCounts> diff;  // null without a GPU comparison
  std::optional<Warning> nothing_in_view;  // even if the list of warnings had no room for it
};

// What a render made.
struct Manifest {
  std::vector<OutputRecord> outputs;
  Warnings warnings;
  std::vector<ViewRecord> views;
  double load_ms = 0;
  std::optional<double> depth_scale;  // set when depth.png is among the outputs
  std::vector<ShownPlate> plates;
  std::vector<LeftOut> framing;
};

// Gives the text of an output's `data` member.
using OutputData = std::function<std::string(const OutputRecord& output)>;

// One JSON object, indented, with no line break at its end. Outputs have `data` if it is given.
std::string ManifestJson(const Manifest& manifest, const OutputData& data = {});

// What of it is the same from run to run, apart from the outputs: the cameras, the warnings and how
// the outputs are encoded. It ends with a line break.
std::string SteadyManifestJson(const Manifest& manifest);

// [{"code", "message"}, ...] on one line of printable ASCII, so that it can stand in a header.
std::string WarningsJson(const Warnings& warnings);

// {"code", "detail", "pointer"} on one line; `pointer` only if the error has one.
std::string ErrorJson(const Error& error);

}  // namespace rasterd
