#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "host/files/read_file.h"
#include "proto/json/text.h"
#include "server/check/folders.h"
#include "server/cli/commands.h"
#include "server/system/console.h"
#include "server/system/staged_files.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

constexpr std::array<Flag, 5> kRuleFlags = {{
    {"tolerance", "N", "Excuse a pixel whose channels each differ by at most N"},
    {"threshold", "0..1", "Excuse a pixel that looks this close; 0.1 is usual"},
    {"ignore-antialiasing", "", "Excuse the pixels of anti-aliased edges"},
    {"ignore", "X,Y,W,H", "Leave out a region; repeatable"},
    {"max-pixels", "N[%]", "Allow this many pixels to differ"},
}};

bool CompareFiles(const Arguments& arguments, const Rules& rules) {
  std::optional<fs::path> output;
  if (arguments.Has("output")) output = fs::weakly_canonical(arguments.Text("output"));
  if (output && !LowerCase(arguments.Text("output")).ends_with(".png")) {
    throw arguments.Wrong("output", "a name that ends in .png");
  }
  const auto open = [&](const std::string& path) {
    DiskFile file = ReadFile(path == "-" ? "/dev/stdin" : path, Pipes::kRead);
    if (struct stat status = {};
        output && stat(output->c_str(), &status) == 0 && IsSameFile(status, file.status)) {
      throw UsageError(fmt::format("{} is being compared. Give -o another name.", path));
    }
    return ImageFile{path, std::move(file.bytes)};
  };
  const ImageFile a = open(arguments.operands[0]);
  const ImageFile b = open(arguments.operands[1]);
  const Comparison comparison =
      CompareImageFiles(a, b, rules, output ? DiffPicture::kAlways : DiffPicture::kNever);

  if (output && comparison.comparable) WriteTogether({{*output, comparison.picture}});
  if (arguments.Has("json")) {
    PrintResult(JsonText(comparison.ToJson()) + "\n");
  } else {
    PrintResult(comparison.Describe() + "\n");
  }
  if (output && !comparison.comparable) {
    PrintMessage("Images of different sizes have no picture of their differences.");
  }
  return comparison.match;
}

Json FileJson(const FileComparison& file) {
  Json json = {{"name", file.name}, {"status", file.status}};
  json.update(file.comparison ? file.comparison->ToJson()
                              : Json{{"match", false}, {"message", file.message}});
  return json;
}

std::string FoldersJson(const std::vector<FileComparison>& files, bool match) {
  Difference total;
  for (const FileComparison& file : files) {
    if (!file.comparison) continue;
    total.pixels += file.comparison->difference.pixels;
    total.max = std::max(total.max, file.comparison->difference.max);
  }
  const Json json = {
      {"match", match},
      {"pixels", total.pixels},
      {"max", total.max},
      {"files", LongList(files.size(), [&](size_t i) { return FileJson(files[i]); })}};
  return JsonText(json, Layout::kIndented) + "\n";
}

bool CompareTrees(const Arguments& arguments, const Rules& rules) {
  std::optional<fs::path> output;
  if (arguments.Has("output")) output = arguments.Text("output");
  if (output && (output->empty() || IsImageName(*output))) {
    throw arguments.Wrong("output", "a folder when folders are compared");
  }
  const std::vector<FileComparison> files =
      CompareFolders({arguments.operands[0], arguments.operands[1]}, rules, output);
  const size_t matches = std::ranges::count(files, "match", &FileComparison::status);
  if (arguments.Has("json")) {
    PrintResult(FoldersJson(files, matches == files.size()));
  } else {
    for (const FileComparison& file : files) {
      if (file.status != "match") PrintResult(Printable(file.name + ": " + file.message) + "\n");
    }
    PrintResult(fmt::format("{} of {} match\n", matches, Counted(files.size(), "image")));
  }
  return matches == files.size();
}

ExitStatus Run(const Arguments& arguments) {
  Rules rules;
  for (const Flag& flag : kRuleFlags) {
    for (const std::string& value : arguments.All(flag.name)) rules.Set(flag.name, value);
  }
  std::error_code absent;
  const bool folders = std::ranges::all_of(
      arguments.operands, [&](const std::string& path) { return fs::is_directory(path, absent); });
  bool match = false;
  RunWithThreads(arguments.threads, [&] {
    match = folders ? CompareTrees(arguments, rules) : CompareFiles(arguments, rules);
  });
  return match ? kExitDone : kExitPartlyFailed;
}

}  // namespace

Command CompareCommand() {
  std::vector<Flag> flags = {
      {"output", "PATH", "A PNG of the differences; for two folders, a folder of them", "", 'o'}};
  flags.insert(flags.end(), kRuleFlags.begin(), kRuleFlags.end());
  return {"compare",
          {"A", "B"},
          "Compare two pictures or .npy files, or two folders of them",
          "The comparison is exact, and at full depth, unless an option says otherwise. The exit\n"
          "status is 1 if the images differ.\n\n"
          "Examples:\n"
          "  rasterd compare before.png after.png -o diff.png\n"
          "  rasterd compare ours/depth.npy theirs/depth.npy --tolerance 1e-4\n"
          "  rasterd compare ours theirs --threshold 0.1 --ignore-antialiasing --max-pixels 0.5%\n",
          flags,
          Run};
}

}  // namespace rasterd
