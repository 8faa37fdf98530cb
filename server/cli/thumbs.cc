#include <fmt/core.h>

#include <csignal>

#include "host/memory/resources.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/system/console.h"
#include "server/thumbs/batch.h"
#include "server/thumbs/report.h"

namespace rasterd {
namespace {

BatchOptions OptionsOf(const Arguments& arguments) {
  if (!arguments.Has("output") || arguments.Text("output").empty()) {
    throw UsageError("Name the folder for the thumbnails: rasterd thumbs FOLDER -o FOLDER");
  }
  BatchOptions options;
  options.library = arguments.operands[0];
  options.output = arguments.Text("output");
  options.recipe = RecipeOf(arguments);
  options.excludes = arguments.All("exclude");
  options.prune = arguments.Has("prune");
  options.limits.threads = arguments.threads;
  options.limits.memory =
      arguments.Has("memory") ? arguments.Mebibytes("memory") : DefaultBatchMemory();
  options.limits.seconds = arguments.Seconds("timeout");
  return options;
}

ExitStatus Run(const Arguments& arguments) {
  const BatchOptions options = OptionsOf(arguments);
  const BatchResult result = RunBatch(options);
  if (arguments.Has("json")) PrintResult(ReportJson(result));
  PrintMessage(
      fmt::format("{}. See {}", Summary(result), (options.output / "index.html").string()));
  if (result.signal != 0) {
    PrintMessage("Interrupted. The same command goes on from here.");
    std::raise(result.signal);
  }
  return result.Count(ThumbOutcome::kFailed) == 0 ? kExitDone : kExitPartlyFailed;
}

}  // namespace

Command ThumbsCommand() {
  return {
      "thumbs",
      {"FOLDER"},
      "Make a thumbnail of every model in a tree, with a gallery",
      "a/b.stl becomes a/b.stl.png, beside index.html and report.json. A second run redoes only\n"
      "what changed. The exit status is 1 if any model failed.\n\n"
      "Examples:\n"
      "  rasterd thumbs ~/models -o ~/thumbnails --size 256\n"
      "  rasterd thumbs library -o site --scene look.json --exclude 'old' --prune\n",
      WithSceneFlags({
          {"output", "FOLDER", "Where the thumbnails go", "", 'o'},
          {"scene", "FILE", "A template, whose first object gets each model"},
          {"exclude", "GLOB", "Leave out matching names or paths; repeatable"},
          {"timeout", "SECONDS", "Give up on a model after this long", "300"},
          {"memory", "MIB", "For all the models that run together (default: 3/4 of all)"},
          {"prune", "", "Delete the thumbnails that no model has any more"},
      }),
      Run};
}

}  // namespace rasterd
