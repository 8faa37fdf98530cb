#include "core/import/assimp/assimp.h"

#include "core/import/gltf/document.h"
#include "core/import/gltf/gltf.h"

namespace rasterd {
namespace {

std::string_view StartOf(ByteView bytes) { return AsText(bytes).substr(0, 4096); }

}  // namespace

Model ReadAssimpReply(const ModelFile& reply) {
  Model model = ReadGltf(reply);
  const gltf::Document document(reply, model.warnings);
  const gltf::Field extras = document.Root()["extras"];
  model.unit = extras["unit"].Text();
  if (const Vec3 up = Normalize(extras["up"].Vector(model.up)); Length(up) > 0) model.up = up;
  for (const gltf::Field& warning : extras["warnings"].Items()) {
    model.warnings.Add(
        {std::string(warning["code"].Text()), std::string(warning["message"].Text())});
  }
  return model;
}

bool IsFbx(ByteView bytes) {
  return StartOf(bytes).starts_with("Kaydara FBX Binary") ||
         StartOf(bytes).find("FBXHeaderExtension:") != std::string_view::npos;
}

}  // namespace rasterd
