#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/store/store.h"

// How a job's input and results are stored, so that damage to them shows. Files that have no
// checksum, as those of the first release, are checked as far as their form allows. That release in
// turn passes over the checksums, so that a cluster can be upgraded one process at a time.
namespace rasterd {

// `pieces` is a packed Submission, and so is the result, which starts with a record of its
// checksum.
std::vector<SharedBytes> SealInput(const std::string& folder, std::span<const SharedBytes> pieces);
// The packed Submission. Throws "input_damaged".
SharedBytes UnsealInput(const std::string& folder, const SharedBytes& stored);

// A job's results are its outputs and its manifest, which has their hashes. Thread-safe. Functions
// throw Error, whose code is kResultsLostCode for a damaged file.
class ResultFiles {
 public:
  static constexpr const char* kManifestName = "manifest.json";

  explicit ResultFiles(Store& store) : store_(store) {}

  void Put(const std::string& job, const std::string& name, const SharedBytes& bytes);
  // Of a job that is done. Nothing if the file or the manifest is gone, or that does not list it.
  // `sha256`, if given, gets the hash in hex.
  [[nodiscard]] std::optional<SharedBytes> Get(const std::string& job, const std::string& name,
                                               std::string* sha256);
  // The bytes of them all. Nothing without the manifest, which is stored last.
  [[nodiscard]] std::optional<uint64_t> SizeIfComplete(const std::string& job);

 private:
  class Listing;
  struct StoredManifest {
    SharedBytes text;
    std::shared_ptr<const Listing> listing;
  };

  [[nodiscard]] std::optional<StoredManifest> ReadManifest(const std::string& job);
  [[nodiscard]] std::shared_ptr<const Listing> ListingOf(const std::string& job);

  Store& store_;
  std::mutex mutex_;
  // Of recent jobs, since a manifest is otherwise fetched and parsed again for each output.
  std::map<std::string, std::shared_ptr<const Listing>> listings_;
  size_t listed_ = 0;  // outputs, since they were last forgotten
};

inline constexpr const char* kResultsLostCode = "results_lost";

}  // namespace rasterd
