#include "host/files/folder_names.h"

#include <fmt/core.h>

#include <filesystem>

#include "host/files/tree.h"

namespace rasterd {
namespace {

constexpr std::string_view kLibraryMark = "<library>/";

std::string WithSlash(const std::string& folder) { return std::filesystem::path(folder) / ""; }

// Such as /scenes/0/nodes, which is no path even on a machine with a folder /scenes.
bool IsJsonPointer(std::string_view text) {
  const size_t index = text.find('/', 1) + 1;
  const size_t end = text.find_first_not_of("0123456789", index);
  if (index == 0 || end == index || end == std::string_view::npos) return false;
  return std::string_view("/ :").find(text[end]) != std::string_view::npos &&
         RealPath(std::string(text.substr(0, end))).empty();
}

}  // namespace

std::string MarkOfRoot(size_t index) { return fmt::format("<asset-root {}>/", index + 1); }

FolderNames::FolderNames(const std::string& library, const std::vector<std::string>& asset_roots) {
  Add(library, std::string(kLibraryMark));
  for (size_t i = 0; i < asset_roots.size(); ++i) Add(asset_roots[i], MarkOfRoot(i));
}

void FolderNames::Add(const std::string& folder, const std::string& mark) {
  marks_.try_emplace(WithSlash(folder), mark);
}

// A path may hold spaces and quotes, so only the disk can tell where its folders end.
std::string_view FolderNames::TakeFolders(std::string_view& text) const {
  const std::string_view path = text;
  std::string_view mark;
  bool is_known = false;
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string_view::npos;) {
    const std::string folder = RealPath(std::string(path.substr(0, slash + 1)));
    if (folder.empty()) break;
    const auto known = marks_.find(WithSlash(folder));
    if (known == marks_.end() && is_known) continue;
    is_known = known != marks_.end();
    mark = is_known ? std::string_view(known->second) : ".../";
    text = path.substr(slash + 1);
  }
  return mark == kLibraryMark ? "" : mark;
}

std::string FolderNames::Shown(std::string_view message) const {
  std::string shown;
  for (bool starts_word = true; !message.empty();) {
    if (starts_word && message.starts_with('/') && !IsJsonPointer(message)) {
      shown += TakeFolders(message);
      if (message.empty()) break;
    }
    starts_word = std::string_view(" \n\"'(").find(message.front()) != std::string_view::npos;
    shown += message.front();
    message.remove_prefix(1);
  }
  return shown;
}

Warnings FolderNames::Shown(const Warnings& warnings) const {
  Warnings shown;
  for (const Warning& warning : warnings.List()) shown.Add({warning.code, Shown(warning.message)});
  return shown;
}

std::string FolderNames::Marked(const std::string& path) const {
  for (const auto& [folder, mark] : marks_) {
    if (path.starts_with(folder)) return mark + path.substr(folder.size());
  }
  return path;
}

std::string FolderNames::Unmarked(const std::string& path) const {
  for (const auto& [folder, mark] : marks_) {
    if (path.starts_with(mark)) return folder + path.substr(mark.size());
  }
  return path;
}

}  // namespace rasterd
