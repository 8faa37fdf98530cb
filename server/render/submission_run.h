#pragma once
#include <string>
#include <vector>

#include "host/cache/cached_source.h"
#include "proto/render.h"
#include "server/render/submission_source.h"

namespace rasterd {

// One try at a submission, of a request or of a job: its scene parsed, and its files loaded through
// the cache. Make it and drop it within Reservation::Run. Functions throw Error and MemoryShortage.
class SubmissionRun : public CachedSource {
 public:
  // The arguments must outlive it.
  SubmissionRun(RenderResources& resources, const Submission& submission, Reservation& reservation);

  [[nodiscard]] const Request& Scene() const { return request_; }
  // Throws unless each asset that the scene names is stored and intact.
  void CheckAssets(Scrutiny scrutiny) const;
  // What it has asked the asset roots so far.
  [[nodiscard]] const RootLookups& Lookups() const { return files_.Lookups(); }

  // Sets memory aside for drawing. Render does this itself.
  void Admit() const;
  [[nodiscard]] Manifest Render(const OutputSink& sink, Hashing hashing = Hashing::kNow) const;

 private:
  [[nodiscard]] Model Import(const ModelFile& file) const override;
  [[nodiscard]] std::string FlavourOf(const NamedFile& file) const override;
  [[nodiscard]] bool MayIgnoreScene(const std::string& path) const;

  RenderResources& resources_;
  const Submission& submission_;
  Reservation& reservation_;
  std::vector<SharedBytes> mapped_;  // of the submission, while they are paid for
  SubmissionSource files_;
  Request request_;
};

}  // namespace rasterd
