#include "core/import/assimp/assimp.h"

#include "core/import/gltf/document.h"
#include "core/import/gltf/gltf.h"

namespace rasterd {

Model ReadAssimpReply(const ModelFile& reply) {
  Model model = ReadGltf(reply);
  const gltf::Document document(reply, model.warnings);
  const gltf::Field extras = document.Root()["extras"];
  model.unit.clear();
  if (const Vec3 up = Normalize(extras["up"].Vector(model.up)); Length(up) > 0) model.up = up;
  for (const gltf::Field& warning : extras["warnings"].Items()) {
    model.warnings.Add(
        {std::string(warning["code"].Text()), std::string(warning["message"].Text())});
  }
  return model;
}

// The main chunk starts with that of the version or of the meshes.
bool Is3ds(ByteView bytes) {
  const std::string_view file = AsText(bytes);
  if (!file.starts_with("MM") || file.size() < 12) return false;
  return file.substr(6, 6) == std::string_view("\2\0\n\0\0\0", 6) || file.substr(6, 2) == "==";
}

}  // namespace rasterd
