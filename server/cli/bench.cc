#include <fmt/core.h>

#include <algorithm>

#include "core/base/isa.h"
#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/frame/pass.h"
#include "proto/load/gpu_setup.h"
#include "proto/load/views.h"
#include "proto/view_drawer.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/system/console.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

template <class Work>
double MillisecondsOf(const Work& work) {
  const Stopwatch watch;
  work();
  return watch.Milliseconds();
}

ExitStatus RunBench(const Arguments& arguments) {
  std::vector<double> times(arguments.Integer("frames", 1, 1'000'000));
  const SceneInput input(arguments);
  const Request request = input.Parse();
  double load_ms = 0;
  GeometryStats stats;
  RunWithThreads(arguments.threads, [&] {
    const SceneSpec& spec = request.Spec();
    LimitsOfDriver(request, nullptr);  // refuses a GPU comparison
    const Stopwatch loading;
    const Assets assets = LoadAssets(spec, input.Files());
    const Views views(spec, assets);
    Workspace workspace;
    ViewDrawer drawer(spec, workspace);
    load_ms = loading.Milliseconds();
    PrintWarnings(views.SharedWarnings());

    const auto draw = [&] {
      for (size_t i = 0; i < spec.ViewCount(); ++i) stats = drawer.Draw(views.At(i)).stats;
    };
    // This frame also starts the threads and allocates the buffers.
    draw();
    for (double& time : times) time = MillisecondsOf(draw);
  });

  std::ranges::sort(times);
  const size_t frames = times.size();
  const double median = (times[(frames - 1) / 2] + times[frames / 2]) / 2;
  const std::string_view isa = IsaName(CurrentIsa());
  if (arguments.Has("json")) {
    PrintResult(fmt::format(
        R"({{"median_ms": {:.4f}, "min_ms": {:.4f}, "max_ms": {:.4f}, "load_ms": {:.4f}, )"
        R"("frames": {}, "triangles": {}, "threads": {}, "isa": "{}"}})"
        "\n",
        median, times.front(), times.back(), load_ms, frames, stats.triangles, arguments.threads,
        isa));
  } else {
    PrintResult(fmt::format(
        "median {:.3f} ms (least {:.3f}, most {:.3f}) over {}\n{}, loaded in {:.1f} ms; {}, {}\n",
        median, times.front(), times.back(), Counted(frames, "frame"),
        Counted(stats.triangles, "triangle"), load_ms, Counted(arguments.threads, "thread"), isa));
  }
  return kExitDone;
}

}  // namespace

Command BenchCommand() {
  return {"bench",
          {"SCENE_OR_MODEL"},
          "Time whole frames of a scene or a model",
          "A frame runs from the loaded models to pixels in memory, and reuses nothing that\n"
          "depends on the camera. One frame is drawn first and not counted.\n\n"
          "Example:\n"
          "  rasterd bench bunny.obj --size 1920x1080 --frames 50 --json\n",
          WithSceneFlags({{"frames", "N", "How many frames to time", "21"}}),
          RunBench};
}

}  // namespace rasterd
