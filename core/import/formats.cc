#include "core/import/assimp/assimp.h"
#include "core/import/gltf/gltf.h"
#include "core/import/import.h"
#include "core/import/obj/obj.h"
#include "core/import/ply/ply.h"
#include "core/import/stl/stl.h"
#include "core/import/threemf/threemf.h"
#include "core/import/zip/archive.h"
#include "core/import/zip/zip.h"

namespace rasterd {

std::span<const ModelFormat> ModelFormats() {
  // Formats with a signature come first: binary STL and OBJ have none.
  static const std::vector<ModelFormat> kFormats = {
      {"fbx", {".fbx"}, IsFbx, ReadFbx},          {"dae", {".dae"}, IsDae, ReadDae},
      {"glb", {".glb", ".vrm"}, IsGlb, ReadGltf}, {"gltf", {".gltf"}, IsGltf, ReadGltf},
      {"3mf", {".3mf"}, IsThreeMf, ReadThreeMf},  {"zip", {".zip"}, IsZip, ReadZip},
      {"ply", {".ply"}, IsPly, ReadPly},          {"stl", {".stl"}, IsStl, ReadStl},
      {"obj", {".obj"}, IsObj, ReadObj},
  };
  return kFormats;
}

}  // namespace rasterd
