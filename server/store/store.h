#pragma once
#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

// Holds the bytes of assets, inputs and results, as named files in folders. A folder belongs to one
// record of the Queue, which alone says what exists: files are put before the record that tells of
// them, and removed after it. No folder's name is used twice, so a removal cannot hit a later put.
//
// Names consist of letters, digits, '-' and '.'. Any number of threads and processes may share a
// store. Every function throws an Error if it fails, such as "store_full", and waits for no
// server once the current work is stopped.
class Store {
 public:
  using FolderVisitor =
      std::function<void(const std::string& folder, std::chrono::system_clock::time_point changed)>;

  virtual ~Store() = default;

  // The file is the pieces, joined. It appears whole or not at all, in place of any other of that
  // name, and is durable on return.
  virtual void Put(const std::string& folder, const std::string& name,
                   std::span<const SharedBytes> pieces) = 0;
  // The bytes stay readable after the file is removed. They may be mapped: see mapped_file.h.
  [[nodiscard]] virtual std::optional<SharedBytes> Get(const std::string& folder,
                                                       const std::string& name) = 0;
  // Changes with the file. Empty if there is none, or the store cannot tell.
  [[nodiscard]] virtual std::string StampOf(const std::string& folder, const std::string& name) = 0;
  // Whether it is on this machine, so that a stamp costs next to nothing.
  [[nodiscard]] virtual bool IsLocal() const = 0;
  // The file may be absent.
  virtual void RemoveFile(const std::string& folder, const std::string& name) = 0;
  // The folder may be absent. Its files go in the order of their names.
  virtual void Remove(const std::string& folder) = 0;
  // Those whose names start with the prefix, in any order. The visitor may remove the folder.
  virtual void VisitFoldersFrom(const std::string& prefix, const FolderVisitor& visit) = 0;
  void VisitFolders(const FolderVisitor& visit) { VisitFoldersFrom("", visit); }
  // Clears away what is left of puts that began before this moment and never ended.
  virtual void DropUnfinished(std::chrono::system_clock::time_point /*before*/) {}
  // Throws unless the store can be reached.
  virtual void Check() = 0;
  // Whether only the queue with this mark can have records of the folders.
  [[nodiscard]] virtual bool IsOnlyFor(const std::string& /*mark*/) { return true; }
  // Likewise, but takes a server that needs more than a moment for one that is away.
  virtual void Probe() { Check(); }
};

}  // namespace rasterd
