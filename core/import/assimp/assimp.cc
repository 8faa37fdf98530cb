#include "core/import/assimp/assimp.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/import/gltf/document.h"
#include "core/import/gltf/gltf.h"
#include "host/child/converter.h"
#include "host/child/process.h"

namespace rasterd {
namespace {

std::string_view StartOf(ByteView bytes) { return AsText(bytes).substr(0, 4096); }

SharedBytes Convert(const ModelFile& file, const std::string& format) {
  // Both grow with the file.
  const uint64_t size = file.bytes.view.size();
  const uint64_t memory = (uint64_t{1} << 30) + 64 * size;
  const std::chrono::seconds time(20 + (size >> 20));
  const std::string program = ProgramBesideThis("rasterd-assimp");
  ChildResult result =
      RunChild({program, format, std::to_string(memory)}, file.bytes.view, time, file.stop);
  if (result.succeeded) return SharedBytes::Own(std::move(result.output));
  constexpr size_t kMostQuoted = 300;
  const std::string_view cause = Trim(AsText(result.output).substr(0, kMostQuoted));
  throw BadModel(
      fmt::format("The file cannot be read ({}). Export it again, as glTF or as FBX 2011 or later.",
                  cause.empty() ? "its reader crashed or ran out of memory" : cause));
}

Model ReadConverted(const ModelFile& file, const std::string& format) {
  Model model = ReadAssimpReply({file.path, Convert(file, format), file.files, file.stop});
  model.format = format;
  return model;
}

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

bool IsDae(ByteView bytes) { return StartOf(bytes).find("<COLLADA") != std::string_view::npos; }

Model ReadFbx(const ModelFile& file) { return ReadConverted(file, "fbx"); }
Model ReadDae(const ModelFile& file) { return ReadConverted(file, "dae"); }

}  // namespace rasterd
