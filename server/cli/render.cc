#include "proto/render.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>
#include <mutex>
#include <optional>

#include "core/base/descriptor.h"
#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "host/files/errors.h"
#include "server/cli/commands.h"
#include "server/cli/destination.h"
#include "server/cli/output_folder.h"
#include "server/cli/scene_input.h"
#include "server/gpu/client.h"
#include "server/system/console.h"
#include "server/system/heap.h"
#include "server/system/progress.h"
#include "server/system/staged_files.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

void WriteStream(const std::string& path, ByteView bytes) {
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!stream.IsOpen() || !WriteAll(stream.Number(), bytes)) throw FileError("write", path);
}

void WithProgress(size_t views, const std::function<void()>& render) {
  Progress progress(0, static_cast<double>(views));
  std::mutex mutex;
  const ViewProgress advance = [&](double share) {
    const std::lock_guard lock(mutex);
    progress.Advance(share);
    progress.Show();
  };
  WorkLimits limits = CurrentLimits();
  limits.progress = &advance;
  const WorkScope scope(limits);
  render();
}

ExitStatus Run(const Arguments& arguments) {
  const SceneInput input(arguments);
  Request request = input.Parse();
  if (const auto animation = AnimationForFile(arguments, request)) {
    request = input.Parse({{"outputs", *animation}});
  }
  const std::vector<std::string> outputs = request.OutputNames();
  // Over many views, huge pages save no time to speak of, and memory would grow in their steps.
  if (request.Frames().count == 1) TuneHeapForRendering();
  const Destination destination = DestinationOf(arguments, input.Name(), outputs);
  const bool is_file = destination.kind == Destination::Kind::kFile;
  if (const auto other = is_file ? OutputForFile(outputs[0], destination.path) : std::nullopt) {
    request = input.Parse({{"outputs", *other}});
  }
  std::optional<OutputFolder> folder;
  if (destination.kind == Destination::Kind::kFolder) folder.emplace(destination.path);

  StagedFiles staged;
  // Every input has been read by the time that the first output arrives.
  const auto stage = [&](const fs::path& path, ByteView bytes) {
    if (input.WasRead(path)) {
      throw UsageError(
          fmt::format("{} is an input of this render. Give -o another name.", path.string()));
    }
    staged.Add(fs::is_symlink(path) ? fs::weakly_canonical(path) : path, bytes);
  };
  const auto write = [&](const std::string& name, const Bytes& bytes) {
    switch (destination.kind) {
      case Destination::Kind::kFile:
        return stage(destination.path, bytes);
      case Destination::Kind::kFolder:
        return stage(folder->Claim(name, bytes), bytes);
      case Destination::Kind::kStandardOutput:
        return PrintResult(AsText(bytes));
      case Destination::Kind::kStream:
        return WriteStream(destination.path, bytes);
    }
  };
  Manifest manifest;
  WithProgress(request.Frames().count, [&] {
    RunWithThreads(arguments.threads,
                   [&] { manifest = Render(request, input.Files(), write, GpuWorker()); });
  });
  const auto manifest_text = [&] { return ManifestJson(manifest) + "\n"; };
  if (folder) stage(folder->ManifestPath(), AsBytes(manifest_text()));
  staged.Commit();
  const size_t removed =
      folder ? folder->RemoveStale([&](const fs::path& path) { return input.WasRead(path); }) : 0;

  PrintWarnings(manifest.warnings);
  if (arguments.Has("json")) {
    PrintResult(manifest_text());
  } else if (folder) {
    PrintMessage(fmt::format("Wrote {} and manifest.json to the folder {}{}",
                             Counted(outputs.size(), "output"), destination.path,
                             removed > 0 ? ", and removed " + Counted(removed, "stale one") : ""));
  } else if (!arguments.Has("output")) {
    PrintMessage("Wrote " + destination.path);
  }
  return kExitDone;
}

}  // namespace

Command RenderCommand() {
  return {"render",
          {"SCENE_OR_MODEL"},
          "Render a scene or a model",
          "One output goes to a file if PATH ends in its extension, or to standard output for -.\n"
          "A turntable or frames become one animation if PATH ends in .webp or .png.\n"
          "Any other PATH is a folder for the outputs and manifest.json. With no -o, chair.glb\n"
          "becomes chair.glb.png, or chair.glb.out/, in the current folder.\n\n"
          "Examples:\n"
          "  rasterd render chair.glb -o chair.png\n"
          "  rasterd render part.stl -o part.jpg --size 800x600 --set camera.azimuth=90\n"
          "  rasterd render chair.glb -o chair.webp --set views.turntable=48\n"
          "  rasterd render scene.json -o out --outputs color.png,depth.npy\n"
          "  gunzip < scan.ply.gz | rasterd render - -o - > scan.png\n",
          WithSceneFlags({{"output", "PATH", "The file or folder to write", "", 'o'}}),
          Run};
}

}  // namespace rasterd
