#include "server/thumbs/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/import/import.h"
#include "core/import/text.h"
#include "server/disk/globs.h"
#include "server/disk/tree.h"
#include "server/system/errors.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

struct UnsupportedKind {
  std::string_view extensions;  // each with a space after it
  std::string_view remedy;
};

constexpr std::array<UnsupportedKind, 5> kUnsupportedKinds = {{
    {".step .stp .iges .igs .brep .sldprt .sldasm .ipt .iam .catpart .catproduct .x_t .x_b .jt "
     ".f3d .f3z .fcstd .scad .3dm .dwg .dxf .ifc .rvt ",
     "Export a mesh, such as 3MF or STL, from the CAD program."},
    {".blend .max .ma .mb .c4d .skp .ztl .zpr .lwo .lws ",
     "Export it as glTF from the program that made it."},
    {".3ds .usd .usda .usdc .usdz .abc .amf .off .x3d .wrl .vrml .vox .vtk .vtp .md2 .md3 .pmx "
     ".drc .pcd .las .laz .e57 .splat .ldr .mpd ",
     "Convert it to glTF, 3MF or PLY."},
    {".gcode .bgcode .ctb .chitubox .lys ", "Use the mesh that it was sliced from."},
    {".rar .7z ", "Unpack it, or pack it as a zip."},
}};

std::optional<Error> Unsupported(const std::string& path) {
  const std::string extension = LowerCase(fs::path(path).extension().string());
  for (const UnsupportedKind& kind : kUnsupportedKinds) {
    if (!extension.empty() && kind.extensions.find(extension + " ") != std::string_view::npos) {
      return Error(ErrorKind::kInvalid, kUnsupportedCode,
                   fmt::format("{} files are not read. {}", extension, kind.remedy));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<LibraryEntry> ScanLibrary(const fs::path& root,
                                      const std::vector<std::string>& excludes) {
  const Globs excluded(excludes);
  const auto is_wanted = [&](const std::string& path) { return !excluded.Match(path); };

  std::vector<LibraryEntry> entries;
  TreeVisitor visitor;
  visitor.follows_links = true;
  visitor.enters = is_wanted;
  visitor.file = [&](const std::string& path) {
    if (!is_wanted(path)) return;
    LibraryEntry entry = {path};
    if (FormatOfName(path) == nullptr) {
      entry.obstacle = Unsupported(path);
      if (!entry.obstacle) return;
    }
    std::error_code unknown;
    const uintmax_t bytes = fs::file_size(root / path, unknown);
    entry.bytes = unknown ? 0 : bytes;
    entries.push_back(std::move(entry));
  };
  visitor.unreadable = [&](const std::string& path, std::error_code reason) {
    if (path.empty()) throw FileError("read", fs::absolute(root).string(), reason.value());
    entries.push_back({path + "/", 0, FileError("read the folder", path, reason.value())});
  };
  WalkTree(root, visitor);
  std::ranges::sort(entries, {}, &LibraryEntry::path);
  return entries;
}

}  // namespace rasterd
