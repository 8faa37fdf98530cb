#pragma once
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

namespace rasterd {

// A folder that holds an entry of this name is the output of `rasterd thumbs`.
inline constexpr std::string_view kThumbsStateFolder = ".rasterd-thumbs";

// Paths are relative to the root. Only `file` is required.
struct TreeVisitor {
  std::function<void(const std::string& path)> file;  // anything but a folder
  std::function<bool(const std::string& path)> enters;
  std::function<void(const std::string& path, std::error_code reason)> unreadable;
  bool follows_links = false;  // to folders; each folder is still visited once
};

// Visits a tree level by level, in the order of names. Leaves out hidden entries, recycle bins and
// the output of `rasterd thumbs`.
void WalkTree(const std::filesystem::path& root, const TreeVisitor& visitor);

// The absolute path with no link in it; empty if there is no such file.
std::string RealPath(const std::string& path);

// The real path of a folder that the user named. Throws an Error if it is none.
std::filesystem::path RealFolder(const std::string& path);

// The real path that a folder has, or will have once it is made.
std::filesystem::path PlannedFolder(const std::filesystem::path& path);

// Deletes a file, and then the folders between it and `root` that this leaves empty. Returns false,
// with errno set, if the file stays.
bool DeleteBelow(const std::filesystem::path& root, const std::string& file);

// Whether `path` is `folder` or lies below it. Both are real paths.
bool IsWithin(std::string_view path, std::string_view folder);

}  // namespace rasterd
