#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

// Files that appear whole and together, or not at all. Until Commit they lie under hidden names,
// which an exception, SIGINT, SIGTERM or SIGHUP removes. One exists at a time, on one thread.
class StagedFiles {
 public:
  // The hidden files lie in `staging_folder`, or, if it is empty, near their destinations.
  explicit StagedFiles(std::filesystem::path staging_folder = {});
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  // Both throw Error. Missing folders are made by Commit. A link at `destination` is replaced.
  void Add(const std::filesystem::path& destination, ByteView bytes);
  void Commit();

  // Removes the hidden files of whichever one exists. For a signal handler that ends the process.
  static void Abandon();

 private:
  struct File {
    std::string staged;
    std::string destination;  // a path object takes several times the memory
  };

  std::filesystem::path staging_folder_;
  std::vector<File> files_;
};

// Writes one group of StagedFiles, by destination. Threads that call it take turns.
void WriteTogether(const std::map<std::filesystem::path, ByteView>& files);

// Installs the signal handlers that StagedFiles relies on, and one that explains SIGBUS.
void HandleFatalSignals();

}  // namespace rasterd
