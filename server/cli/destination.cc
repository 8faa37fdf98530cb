#include "server/cli/destination.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/text.h"
#include "core/output/outputs.h"
#include "host/files/read_file.h"
#include "proto/scene_spec.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// In lower case, with the dot.
std::string ExtensionOf(const fs::path& path) {
  const std::string extension = LowerCase(path.extension().string());
  return extension == ".jpeg" ? ".jpg" : extension;
}

// Of a picture or a video, in a format that no output has.
bool IsUnwrittenExtension(const std::string& extension) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".apng", ".avi", ".avif", ".bmp", ".exr", ".gif",  ".hdr",  ".heic", ".ico",
       ".jxl",  ".m4v", ".mkv",  ".mov", ".mp4", ".mpeg", ".mpg",  ".ogv",  ".pdf",
       ".ppm",  ".psd", ".svg",  ".tga", ".tif", ".tiff", ".webm", ".wmv"});
  return std::ranges::count(kExtensions, extension) != 0;
}

// A name that ends in one of these is surely not meant as a folder.
bool IsImageExtension(const std::string& extension) {
  return IsUnwrittenExtension(extension) ||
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
  if (!exists &&
      (IsUnwrittenExtension(ExtensionOf(path)) || IsMistakenExtension(ExtensionOf(path)))) {
    throw UsageError(fmt::format(
        "No output is a {} file. End the name in .png, .jpg, .webp or .npy, or in / for a folder.",
        ExtensionOf(path)));
  }
  if (!exists) return Destination::Kind::kFolder;
  throw UsageError(fmt::format(
      "{} is a file, but {}. Give -o another name.", path,
      output_count == 1 ? "its extension is not an output's" : "several outputs need a folder"));
}

}  // namespace

std::optional<std::string> AnimationForFile(const Arguments& arguments, const Request& request) {
  const SceneSpec& spec = request.Spec();
  const bool plays = spec.views.round == Round::kTurntable || spec.views.round == Round::kFrames;
  if (!plays || spec.views.round_size < 2 || spec.outputs.empty() || !arguments.Has("output")) {
    return std::nullopt;
  }
  const std::string& path = arguments.Text("output");
  const std::string extension = ExtensionOf(path);
  if (std::error_code absent; !IsImageExtension(extension) || extension == ".npy" ||
                              extension == ".json" || fs::is_directory(path, absent)) {
    return std::nullopt;
  }
  const std::string animation = "animation" + extension;
  if (std::ranges::count(AllOutputs(), animation, &Output::name) == 0) {
    throw UsageError(fmt::format(
        "No animation is a {} file. End the name in .webp or .png, or in / for a folder of frames.",
        extension));
  }
  if (spec.outputs.size() + spec.spanning_outputs.size() > 1 ||
      !spec.outputs[0]->name.starts_with("color.")) {
    throw UsageError(
        fmt::format("{} would hold only the colour, and the scene asks for other outputs. Name a "
                    "folder, or add "
                    "--outputs {}.",
                    path, animation));
  }
  return animation;
}

Destination DestinationOf(const Arguments& arguments, const std::string& input_name,
                          const std::vector<std::string>& outputs) {
  // The default keeps the input's extension, because chair.png is often the texture of chair.obj.
  const std::string path = arguments.Has("output") ? arguments.Text("output")
                           : outputs.size() == 1   ? input_name + ExtensionOf(outputs[0])
                                                   : input_name + ".out";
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

std::optional<std::string> OutputForFile(const std::string& output, const std::string& path) {
  if (ExtensionOf(output) == ExtensionOf(path)) return std::nullopt;
  const fs::path buffer = fs::path(output).stem();
  std::string formats;
  for (const Output& candidate : AllOutputs()) {
    if (fs::path(candidate.name).stem() != buffer) continue;
    if (ExtensionOf(candidate.name) == ExtensionOf(path)) return candidate.name;
    formats += fmt::format("{}{}", formats.empty() ? "" : ", ", ExtensionOf(candidate.name));
  }
  throw UsageError(fmt::format(
      "The {} buffer cannot be written as {}. End its name in one of {}, or choose another buffer "
      "with --outputs.",
      buffer.string(), path, formats));
}

}  // namespace rasterd
