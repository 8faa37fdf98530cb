#include "server/cli/output_folder.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "host/files/errors.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"
#include "proto/sha256.h"
#include "server/check/record.h"
#include "server/cli/command.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// Empty unless a plain file is there.
SharedBytes ContentOf(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) ? ReadFile(path).bytes : SharedBytes();
}

// Nothing if the text is not a manifest.
std::optional<std::map<std::string, std::string>> DigestsIn(std::string_view text) {
  try {
    const JsonTree<nlohmann::json> manifest(text, {});
    if (!manifest.root.contains("image_revision")) return std::nullopt;
    std::map<std::string, std::string> digests;
    for (const nlohmann::json& output : manifest.root.at("outputs")) {
      digests[output.at("name")] = output.at("sha256");
    }
    return digests;
  } catch (const JsonError&) {
    return std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  const SharedBytes manifest = ContentOf(ManifestPath());
  if (manifest.view.empty()) return;
  auto digests = DigestsIn(AsText(manifest.view));
  if (!digests) {
    throw UsageError(fmt::format(
        "{} was not written by rasterd render, and would be replaced. Give -o another folder, or a "
        "file's name such as picture.png.",
        ManifestPath().string()));
  }
  unclaimed_ = std::move(*digests);
}

fs::path OutputFolder::Claim(const std::string& name, ByteView bytes) {
  fs::path path = path_ / name;
  const auto earlier = unclaimed_.extract(name);
  const SharedBytes existing = ContentOf(path);
  // Equal bytes lose nothing, whoever wrote them: so a render that was killed can be repeated.
  if (existing.view.empty() || AsText(existing.view) == AsText(bytes) ||
      (earlier && earlier.mapped() == Sha256Hex(existing.view))) {
    return path;
  }
  throw UsageError(fmt::format(
      "{} {}, and would be replaced. Move or delete it, or give -o another folder.", path.string(),
      earlier ? "has changed since rasterd wrote it" : "is no output of the last render there"));
}

size_t OutputFolder::RemoveStale(const std::function<bool(const fs::path&)>& must_stay) {
  const fs::path folder = RealPath(path_);
  size_t removed = 0;
  for (const auto& [name, digest] : unclaimed_) {
    // Anyone may have written the manifest, so no link and no ".." is followed.
    const fs::path path = folder / name;
    if (!IsOutputName(name) || RealPath(path) != path.native() ||
        !IsWithin(path.native(), folder.native()) || must_stay(path) ||
        Sha256Hex(ContentOf(path).view) != digest) {
      continue;
    }
    if (!DeleteBelow(folder, name)) throw FileError("delete", (path_ / name).string());
    ++removed;
  }
  unclaimed_.clear();
  return removed;
}

}  // namespace rasterd
