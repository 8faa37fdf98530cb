#include "core/import/unsupported.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/import.h"

namespace rasterd {
namespace {

struct UnsupportedKind {
  std::string_view extensions;  // each with a space after it
  std::string_view remedy;
};

constexpr std::array<UnsupportedKind, 6> kUnsupportedKinds = {{
    {".step .stp .iges .igs .brep .sldprt .sldasm .ipt .iam .catpart .catproduct .x_t .x_b .jt "
     ".f3d .f3z .fcstd .scad .3dm .dwg .dxf .ifc .rvt ",
     "Export a mesh, such as 3MF or STL, from the CAD program."},
    {".blend .max .ma .mb .c4d .skp .ztl .zpr .lwo .lws ",
     "Export it as glTF from the program that made it."},
    {".usd .usda .usdc .usdz .abc .amf .x3d .wrl .vrml .vox .vtk .vtp .md2 .md3 .pmx "
     ".drc .pcd .las .laz .e57 .xyz .pts .ptx .splat .ksplat .spz .ldr .mpd .msh .u3d .x3db "
     ".3dxml ",
     "Convert it to glTF, 3MF or PLY."},
    {".gcode .bgcode .ctb .chitubox .lys ", "Use the mesh that it was sliced from."},
    {".urdf .xacro .mjcf ",
     "Draw the meshes that it names, or place them as the objects of a scene."},
    {".rar .7z ", "Unpack it, or pack it as a zip."},
}};

constexpr UnsupportedKind kCompressed = {".gz .bz2 .xz .zst ", "Unpack it, or pack it as a zip."};

// Takes the last extension off `name`.
std::string TakeExtension(std::string_view& name) {
  const size_t dot = std::min(name.rfind('.'), name.size());
  std::string extension = LowerCase(name.substr(dot));
  name = name.substr(0, dot);
  return extension;
}

bool Lists(const UnsupportedKind& kind, const std::string& extension) {
  return !extension.empty() && kind.extensions.find(extension + " ") != std::string_view::npos;
}

Error NotRead(const std::string& extension, const UnsupportedKind& kind) {
  return {ErrorKind::kInvalid, kUnsupportedCode,
          fmt::format("{} files are not read. {}", extension, kind.remedy)};
}

}  // namespace

std::optional<Error> Unsupported(std::string_view path) {
  std::string_view name = BaseNameOf(path);
  std::string extension = TakeExtension(name);
  if (Lists(kCompressed, extension)) {
    if (FormatOfName(name) != nullptr) return NotRead(extension, kCompressed);
    extension = TakeExtension(name);
  }
  for (const UnsupportedKind& kind : kUnsupportedKinds) {
    if (Lists(kind, extension)) return NotRead(extension, kind);
  }
  return std::nullopt;
}

}  // namespace rasterd
