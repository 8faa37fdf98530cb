#include "server/check/check.h"

#include <unistd.h>

#include <tuple>

#include "core/base/descriptor.h"
#include "core/base/parallel.h"
#include "host/memory/resources.h"
#include "server/check/reports.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/system/console.h"
#include "server/system/heap.h"

namespace rasterd {
namespace {

CheckOptions OptionsOf(const Arguments& arguments) {
  CheckOptions options;
  options.folder = arguments.operands[0];
  if (std::error_code absent; std::filesystem::is_regular_file(options.folder, absent)) {
    throw UsageError(options.folder + " is a file. Name its folder, and pick it with --filter.");
  }
  options.selection = {arguments.Has("scene"), arguments.All("filter"), arguments.All("exclude")};
  options.recipe = RecipeOf(arguments);
  options.memory = arguments.Has("memory") ? arguments.Mebibytes("memory") : DefaultBatchMemory();
  if (arguments.Has("update")) {
    options.update = arguments.Has("accept-warnings") ? Update::kAll : Update::kUnlessLost;
  } else if (arguments.Has("accept-warnings")) {
    throw UsageError("--accept-warnings goes with --update.");
  }
  if (arguments.Has("report")) {
    options.report = arguments.Text("report");
    if (arguments.Text("report").empty()) throw arguments.Wrong("report", "a folder");
  }
  return options;
}

ExitStatus Run(const Arguments& arguments) {
  TuneHeapForRendering();
  const CheckOptions options = OptionsOf(arguments);
  CheckResult result;
  RunWithThreads(arguments.threads, [&] { result = RunCheck(options); });
  if (arguments.Has("json")) {
    std::ignore = WriteAll(STDERR_FILENO, AsBytes(ResultText(result)));
    PrintResult(ResultJson(result));
  } else {
    PrintResult(ResultText(result));
  }
  if (options.report) {
    PrintMessage("See " + (std::filesystem::path(*options.report) / "index.html").string());
  }
  return result.Passed() ? kExitDone : kExitPartlyFailed;
}

}  // namespace

Command CheckCommand() {
  return {
      "check",
      {"FOLDER"},
      "Render the scenes in a tree, and compare them with their goldens",
      "Each NAME.json is compared, exactly, with goldens/NAME/ beside it. The exit status is 1 if "
      "a\n"
      "golden is changed, missing or left over, a scene cannot be rendered, or there is none.\n\n"
      "Examples:\n"
      "  rasterd check scenes --report report\n"
      "  rasterd check scenes --update --filter 'chairs/*'\n"
      "  rasterd check models --scene look.json\n",
      {
          {"update", "", "Write the goldens that changed, and delete those left over"},
          {"accept-warnings", "", "Update even a scene that has lost a file, or is blank"},
          {"report", "FOLDER", "Write index.html, junit.xml, report.json and summary.md"},
          {"filter", "GLOB", "Take only the scenes of this name or folder; repeatable"},
          {"exclude", "GLOB", "Leave out matching names or paths; repeatable"},
          {"scene", "FILE", "Check each model in the tree through this template"},
          {"memory", "MIB", "For all the scenes that run together (default: 3/4 of all)"},
          kAssetRootFlag,
      },
      Run};
}

}  // namespace rasterd
