#include "proto/report/inspect.h"

#include "core/base/parallel.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/system/console.h"

namespace rasterd {
namespace {

ExitStatus Run(const Arguments& arguments) {
  const SceneInput input(arguments);
  Inspection inspection;
  RunWithThreads(arguments.threads, [&] { inspection = Inspect(input.Parse(), input.Files()); });
  if (arguments.Has("json")) {
    PrintResult(inspection.json + "\n");
  } else {
    PrintLines(inspection.text);
  }
  PrintWarnings(inspection.warnings);
  return kExitDone;
}

}  // namespace

Command InspectCommand() {
  return {"inspect",
          {"MODEL"},
          "Tell what a model holds",
          "Lists the format, triangles, vertices, bounds, materials, textures, cameras and\n"
          "animations. Given a scene, it describes the first model.\n\n"
          "Example:\n"
          "  rasterd inspect chair.glb --json\n",
          {kAssetRootFlag},
          Run};
}

}  // namespace rasterd
