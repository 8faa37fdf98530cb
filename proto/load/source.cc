#include "proto/load/source.h"

#include "core/base/lfs_pointer.h"
#include "core/image/decode.h"
#include "core/import/import.h"
#include "core/shade/pbr/environment_map.h"
#include "proto/load/locate.h"

namespace rasterd {

std::shared_ptr<const Model> Source::LoadModel(const std::string& name) const {
  const ModelReference reference = SplitModelReference(name);
  const SourceFile file = Open(reference.path);
  return std::make_shared<const Model>(
      ImportModel({file.path, file.bytes, *file.files, {}, reference.member}));
}

std::shared_ptr<const EncodedImage> Source::LoadImage(const std::string& name) const {
  return std::make_shared<const EncodedImage>(EncodedImage{name, Open(name).bytes});
}

std::shared_ptr<const EnvironmentMap> Source::LoadEnvironment(const std::string& name) const {
  return std::make_shared<const EnvironmentMap>(DecodeEnvironment(name, Open(name).bytes.view));
}

Image<Vec3f> DecodeEnvironment(const std::string& name, ByteView bytes) {
  return NamingFile(name, [&] {
    RefuseLfsPointer(AsText(bytes), "the environment");
    return DecodeLinear(bytes);
  });
}

}  // namespace rasterd
