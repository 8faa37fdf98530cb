#include "proto/render.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/parallel.h"
#include "core/import/text.h"
#include "core/output/outputs.h"
#include "server/cli/commands.h"
#include "server/cli/scene_input.h"
#include "server/disk/staged_files.h"
#include "server/gpu/client.h"
#include "server/system/console.h"
#include "server/system/descriptor.h"
#include "server/system/errors.h"
#include "server/system/resources.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

struct Destination {
  enum class Kind { kFile, kFolder, kStandardOutput, kStream };
  Kind kind;
  std::string path;
};

// In lower case, with the dot.
std::string ExtensionOf(const fs::path& path) {
  const std::string extension = LowerCase(path.extension().string());
  return extension == ".jpeg" ? ".jpg" : extension;
}

// A name that ends in one of these is surely not meant as a folder.
bool IsImageExtension(const std::string& extension) {
  constexpr std::array<std::string_view, 11> kOthers = {
      ".avif", ".bmp", ".exr", ".gif", ".hdr", ".pdf", ".ppm", ".svg", ".tga", ".tif", ".tiff"};
  return std::ranges::count(kOthers, extension) != 0 ||
         std::ranges::any_of(AllOutputs(), [&](const Output& output) {
           return ExtensionOf(output.name) == extension;
         });
}

// An archive, or an image's extension with its letters swapped.
bool IsMistakenExtension(const std::string& extension) {
  constexpr std::array<std::string_view, 6> kArchives = {".7z",  ".gz",  ".npz",
                                                         ".tar", ".tgz", ".zip"};
  constexpr std::array<std::string_view, 5> kImages = {".jpeg", ".jpg", ".npy", ".png", ".webp"};
  return std::ranges::count(kArchives, extension) != 0 ||
         std::ranges::any_of(kImages, [&](std::string_view image) {
           return image != extension && std::ranges::is_permutation(image, extension);
         });
}

// The user names the outputs, but not this file, and its name is common.
void CheckManifestIsOurs(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return;
  const DiskFile file = ReadFile(path);
  const std::string_view text = AsText(file.bytes.view);
  if (text.empty() || text.find(R"("image_revision")") != std::string_view::npos) return;
  throw UsageError(fmt::format(
      "{} was not written by rasterd, and would be replaced. Give -o another folder, or a file's "
      "name such as picture.png.",
      path.string()));
}

Destination::Kind KindOf(const std::string& path, size_t output_count) {
  struct stat status = {};
  struct stat standard_output = {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (path == "/dev/null") return Destination::Kind::kStream;
  if (path == "-" || (exists && fstat(STDOUT_FILENO, &standard_output) == 0 &&
                      IsSameFile(status, standard_output))) {
    return Destination::Kind::kStandardOutput;
  }
  if (exists && S_ISDIR(status.st_mode)) return Destination::Kind::kFolder;
  if (exists && (!S_ISREG(status.st_mode) || IsInheritedStream(path))) {
    return Destination::Kind::kStream;
  }
  if (output_count == 1 && IsImageExtension(ExtensionOf(path))) return Destination::Kind::kFile;
  if (!exists && IsMistakenExtension(ExtensionOf(path))) {
    throw UsageError(fmt::format(
        "No output is a {} file. End the name in .png, .jpg, .webp or .npy, or in / for a folder.",
        ExtensionOf(path)));
  }
  if (!exists) return Destination::Kind::kFolder;
  throw UsageError(fmt::format(
      "{} is a file, but {}. Give -o another name.", path,
      output_count == 1 ? "its extension is not an output's" : "several outputs need a folder"));
}

Destination DestinationOf(const Arguments& arguments, const SceneInput& input,
                          const std::vector<std::string>& outputs) {
  // The default keeps the input's extension, because chair.png is often the texture of chair.obj.
  const std::string path = arguments.Has("output") ? arguments.Text("output")
                           : outputs.size() == 1   ? input.Name() + ExtensionOf(outputs[0])
                                                   : input.Name() + ".out";
  if (path.empty()) throw arguments.Wrong("output", "a file, a folder or -");
  const Destination::Kind kind = KindOf(path, outputs.size());
  const bool is_pipe = kind == Destination::Kind::kStandardOutput ||
                       (kind == Destination::Kind::kStream && path != "/dev/null");
  if (is_pipe && outputs.size() != 1) {
    throw UsageError(fmt::format("-o {} takes one output, but the scene has {}. Name a folder.",
                                 path, outputs.size()));
  }
  if (kind == Destination::Kind::kStandardOutput) {
    if (arguments.Has("json")) throw UsageError("--json and -o - cannot share standard output.");
    if (isatty(STDOUT_FILENO) != 0) {
      throw UsageError("Standard output is a terminal. Redirect it, or give -o a file name.");
    }
  }
  return {kind, path};
}

// The output that holds the same buffer as `output`, in the format that `path` asks for.
std::string OutputForFile(const std::string& output, const std::string& path) {
  const fs::path buffer = fs::path(output).stem();
  std::string formats;
  for (const Output& candidate : AllOutputs()) {
    if (fs::path(candidate.name).stem() != buffer) continue;
    if (ExtensionOf(candidate.name) == ExtensionOf(path)) return std::string(candidate.name);
    formats += fmt::format("{}{}", formats.empty() ? "" : ", ", ExtensionOf(candidate.name));
  }
  throw UsageError(fmt::format(
      "The {} buffer cannot be written as {}. End its name in one of {}, or choose another buffer "
      "with --outputs.",
      buffer.string(), path, formats));
}

void WriteStream(const std::string& path, ByteView bytes) {
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!stream.IsOpen() || !WriteAll(stream.Number(), bytes)) throw FileError("write", path);
}

ExitStatus Run(const Arguments& arguments) {
  const SceneInput input(arguments);
  Request request = input.Parse();
  const std::vector<std::string> outputs = request.OutputNames();
  // Over many views, huge pages save no time to speak of, and memory would grow in their steps.
  if (fs::path(outputs[0]).parent_path().empty()) TuneHeapForRendering();
  const Destination destination = DestinationOf(arguments, input, outputs);
  const bool is_file = destination.kind == Destination::Kind::kFile;
  const bool is_folder = destination.kind == Destination::Kind::kFolder;
  if (is_file && ExtensionOf(outputs[0]) != ExtensionOf(destination.path)) {
    request = input.Parse({{"outputs", OutputForFile(outputs[0], destination.path)}});
  }

  const fs::path manifest_path = fs::path(destination.path) / "manifest.json";
  if (is_folder) CheckManifestIsOurs(manifest_path);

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
        return stage(fs::path(destination.path) / name, bytes);
      case Destination::Kind::kStandardOutput:
        return PrintResult(AsText(bytes));
      case Destination::Kind::kStream:
        return WriteStream(destination.path, bytes);
    }
  };
  Manifest manifest;
  RunWithThreads(arguments.threads,
                 [&] { manifest = Render(request, input.Files(), write, {}, GpuWorker()); });
  const auto manifest_text = [&] { return ManifestJson(manifest) + "\n"; };
  if (is_folder) stage(manifest_path, AsBytes(manifest_text()));
  staged.Commit();

  PrintWarnings(manifest.warnings);
  if (arguments.Has("json")) {
    PrintResult(manifest_text());
  } else if (is_folder) {
    PrintMessage(fmt::format("Wrote {} and manifest.json to the folder {}",
                             Counted(outputs.size(), "output"), destination.path));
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
          "Any other PATH is a folder for the outputs and manifest.json. With no -o, chair.glb\n"
          "becomes chair.glb.png, or chair.glb.out/, in the current folder.\n\n"
          "Examples:\n"
          "  rasterd render chair.glb -o chair.png\n"
          "  rasterd render part.stl -o part.jpg --size 800x600 --set camera.azimuth=90\n"
          "  rasterd render scene.json -o out --outputs color.png,depth.npy\n"
          "  gunzip < scan.ply.gz | rasterd render - -o - > scan.png\n",
          WithSceneFlags({{"output", "PATH", "The file or folder to write", "", 'o'}}),
          Run};
}

}  // namespace rasterd
