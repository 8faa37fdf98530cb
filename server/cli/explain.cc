#include "proto/report/explain.h"

#include "core/base/parallel.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/system/console.h"

namespace rasterd {
namespace {

ExitStatus Run(const Arguments& arguments) {
  const SceneInput input(arguments);
  PixelQuery query = {arguments.operands[1], arguments.operands[2]};
  if (arguments.Has("view")) query.view = arguments.Text("view");
  PixelReport report;
  RunWithThreads(arguments.threads, [&] { report = Explain(input.Parse(), input.Files(), query); });
  PrintResult(arguments.Has("json") ? report.json + "\n" : report.text);
  PrintWarnings(report.warnings);
  return kExitDone;
}

}  // namespace

Command ExplainCommand() {
  return {"explain",
          {"SCENE_OR_MODEL", "X", "Y"},
          "Tell how one pixel came about",
          "Lists each triangle that reaches the pixel, with its edge values, its depth and the\n"
          "stage that dropped it. X and Y count from 0 at the top left.\n\n"
          "Example:\n"
          "  rasterd explain scenes/stages.json 200 150\n",
          WithSceneFlags({{"view", "NAME", "One of the scene's views (default: the first)"}}),
          Run};
}

}  // namespace rasterd
