#pragma once
#include <mutex>
#include <set>
#include <string>

#include "proto/render.h"
#include "server/queue/service_state.h"
#include "server/render/submission.h"

namespace rasterd {

using RootLookups = std::set<RootLookup>;

// One submission at work. It reads its own files, the stored assets and the asset root, and nothing
// else; it loads through the cache, and reserves memory before it allocates. Functions throw Error
// and MemoryShortage. The constructor's arguments must outlive it.
class SubmissionSource : public Source {
 public:
  // Parses the scene.
  SubmissionSource(ServiceState& state, const Submission& submission, Reservation& reservation);

  [[nodiscard]] const Request& Scene() const { return request_; }
  // Equal for equal submissions.
  [[nodiscard]] std::string Fingerprint() const;
  // Throws unless each asset that the scene names is stored.
  void CheckAssets() const;
  // What it has asked the asset root so far, itself or through a cached model.
  [[nodiscard]] RootLookups Lookups() const;

  // Render does this itself.
  void ReserveFrame() const;
  [[nodiscard]] Manifest Render(const OutputSink& sink) const;

  [[nodiscard]] SourceFile Open(const std::string& name) const override;
  [[nodiscard]] std::shared_ptr<const Model> LoadModel(const std::string& name) const override;
  [[nodiscard]] TextureKeeper KeptTextures() const override;

 private:
  class Files;
  struct LoadedModel;

  [[nodiscard]] SourceFile OpenIn(const std::shared_ptr<const Files>& files,
                                  const std::string& name) const;
  [[nodiscard]] std::shared_ptr<const LoadedModel> Import(const std::string& name) const;
  void Remember(const RootLookups& lookups) const;

  ServiceState& state_;
  const Submission& submission_;
  Reservation& reservation_;
  Request request_;
  std::string files_fingerprint_;
  std::multimap<std::string, std::string> uploads_by_base_name_;  // in lower case
  mutable std::mutex mutex_;
  mutable RootLookups lookups_;
};

// Whether the asset root would still give the same answers.
bool StillHold(const RootLookups& lookups, const AssetRoot& root);

}  // namespace rasterd
