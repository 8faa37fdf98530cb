#pragma once
#include <memory>
#include <string>

#include "core/import/import.h"
#include "host/cache/cache.h"
#include "host/files/lookup.h"

namespace rasterd {

// Loads another source's models, textures and environments through a cache, by their content: what
// they are called, and how they came, does not matter. Both must outlive it.
class CachedSource : public Source {
 public:
  CachedSource(const LookupSource& files, Cache& cache) : files_(files), cache_(cache) {}

  [[nodiscard]] SourceFile Open(const std::string& name) const override;
  // A tree's model, kModelName, is read once anyway, and is not kept.
  [[nodiscard]] std::shared_ptr<const Model> LoadModel(const std::string& name) const override;
  [[nodiscard]] std::shared_ptr<const EncodedImage> LoadImage(
      const std::string& name) const override;
  [[nodiscard]] std::shared_ptr<const EnvironmentMap> LoadEnvironment(
      const std::string& name) const override;
  [[nodiscard]] TextureKeeper KeptTextures() const override;
  void ThrowIfChanged() const override { files_.ThrowIfChanged(); }

 protected:
  // For a source that adds to what readers say. Files for which it says the same have one flavour.
  [[nodiscard]] virtual Model Import(const ModelFile& file) const { return ImportModel(file); }
  [[nodiscard]] virtual std::string FlavourOf(const NamedFile& /*file*/) const { return ""; }

 private:
  class Content;
  struct KeptModel;

  [[nodiscard]] KeptModel Load(const NamedFile& file, const SharedBytes& bytes,
                               const std::string& member) const;
  [[nodiscard]] bool Fits(const KeptModel& kept, const NamedFile& file) const;

  const LookupSource& files_;
  Cache& cache_;
};

}  // namespace rasterd
