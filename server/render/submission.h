#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "proto/request.h"

namespace rasterd {

// All that a client sent for one render, with the scene not parsed yet.
struct Submission {
  SharedBytes scene;                 // with `model`, a template, which may be empty
  std::optional<std::string> model;  // for the first object
  std::vector<Setting> settings;
  std::map<std::string, SharedBytes> files;  // by normal path

  // Throws Error.
  [[nodiscard]] Request Parse() const;

  // Hashes of the files alone, and of everything.
  [[nodiscard]] std::string FilesFingerprint() const;
  [[nodiscard]] std::string Fingerprint(const std::string& files_fingerprint) const;

  // The stored form, in pieces. It is part of the data folder's format.
  [[nodiscard]] std::vector<SharedBytes> Pack() const;
  static Submission Unpack(const SharedBytes& packed);
};

// The ids of the assets that a scene names, each once.
std::vector<std::string> AssetsOf(const Request& request);

}  // namespace rasterd
