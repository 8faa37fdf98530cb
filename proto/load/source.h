#pragma once
#include <memory>
#include <string>

#include "core/base/buffer.h"
#include "core/import/files.h"
#include "core/scene/load_textures.h"

namespace rasterd {

struct Model;

// A file that a scene names.
struct SourceFile {
  std::string path;  // in `files`; side files are relative to it, and messages name it
  SharedBytes bytes;
  std::shared_ptr<const FileSource> files;  // where its side files may be sought; not null
};

// Decides what a scene may read. Its functions are called from several threads at once.
class Source {
 public:
  virtual ~Source() = default;

  // The model, texture or environment of this name, as the scene spells it: a path, an upload's
  // name or an asset id. Throws an Error, whose code is "file_not_found" if there is none.
  [[nodiscard]] virtual SourceFile Open(const std::string& name) const = 0;

  // A render asks once for each name. A cache overrides these.

  // "kit.zip#part.stl" opens "kit.zip".
  [[nodiscard]] virtual std::shared_ptr<const Model> LoadModel(const std::string& name) const;
  // A scene's own texture, not decoded yet.
  [[nodiscard]] virtual std::shared_ptr<const EncodedImage> LoadImage(
      const std::string& name) const;
  [[nodiscard]] virtual std::shared_ptr<const EnvironmentMap> LoadEnvironment(
      const std::string& name) const;
  [[nodiscard]] virtual TextureKeeper KeptTextures() const { return {}; }

  // Throws an Error if a file has changed since it was opened. It is called once all are read.
  virtual void ThrowIfChanged() const {}
};

// Its Errors name the file.
Image<Vec3f> DecodeEnvironment(const std::string& name, ByteView bytes);

}  // namespace rasterd
