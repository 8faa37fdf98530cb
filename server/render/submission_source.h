#pragma once
#include <map>
#include <string>
#include <vector>

#include "core/import/file_names.h"
#include "host/files/disk_source.h"
#include "server/render/render_resources.h"
#include "server/render/submission.h"

namespace rasterd {

// What the asset roots answered: the stamp of each lookup, which is empty if it found nothing.
using RootLookups = std::map<Lookup, std::string>;

// Whether they would still give the same answers.
bool StillHold(const RootLookups& lookups, const LiveRoots& roots);

// What one submission may read: its own files, the stored assets and the asset roots, and nothing
// else. The constructor's arguments must outlive it.
class SubmissionSource : public LookupSource {
 public:
  SubmissionSource(const RenderResources& resources, const Submission& submission);

  [[nodiscard]] NamedFile FindNamed(const std::string& name) const override;
  [[nodiscard]] std::optional<Answer> Find(const Lookup& lookup) const override;
  [[nodiscard]] std::string MissingHint(const std::string& folder) const override;

  // Throws unless each is stored and intact. They must be all that the scene names, and are then
  // not checked again. No other thread may be using the source.
  void CheckAssets(const std::vector<std::string>& ids, Scrutiny scrutiny) const;
  // So far. No other thread may be using the source.
  [[nodiscard]] const RootLookups& Lookups() const { return lookups_; }

 private:
  void CheckAsset(const std::string& id, Scrutiny scrutiny) const;
  [[nodiscard]] bool IsUploaded(std::string_view path) const;

  const RenderResources& resources_;
  const Submission& submission_;
  NameIndex uploads_;
  RootLookups lookups_;
  DiskSource roots_;
  mutable bool has_checked_assets_ = false;
};

}  // namespace rasterd
