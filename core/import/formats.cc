#include "core/import/assimp/assimp.h"
#include "core/import/dae/dae.h"
#include "core/import/fbx/fbx.h"
#include "core/import/gltf/gltf.h"
#include "core/import/import.h"
#include "core/import/obj/obj.h"
#include "core/import/off/off.h"
#include "core/import/ply/ply.h"
#include "core/import/stl/stl.h"
#include "core/import/threemf/threemf.h"
#include "core/import/zip/archive.h"
#include "core/import/zip/zip.h"

namespace rasterd {

std::span<const ModelFormat> ModelFormats() {
  // Formats that start with a signature come first. Those of FBX and DAE are searched for, so they
  // would be found in a zip that holds one uncompressed. Binary STL and OBJ have none.
  static const std::vector<ModelFormat> kFormats = {
      {"glb", {".glb", ".vrm"}, IsGlb, ReadGltf},
      {"gltf", {".gltf"}, IsGltf, ReadGltf},
      {"3mf", {".3mf"}, IsThreeMf, ReadThreeMf},
      {"zip", {".zip", ".kmz", ".zae"}, IsZip, ReadZip},
      {"ply", {".ply"}, IsPly, ReadPly},
      {"fbx", {".fbx"}, IsFbx, ReadFbx},
      {"dae", {".dae"}, IsDae, ReadDae},
      {"3ds", {".3ds"}, Is3ds, ReadAssimpReply, kAssimpProgram},
      {"off", {".off"}, IsOff, ReadOff},
      {"stl", {".stl"}, IsStl, ReadStl},
      {"obj", {".obj"}, IsObj, ReadObj},
  };
  return kFormats;
}

}  // namespace rasterd
