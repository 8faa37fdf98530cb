#pragma once
#include <string>
#include <vector>

namespace rasterd {

// Shell patterns for the entries of a tree, as --exclude and --filter take them.
class Globs {
 public:
  explicit Globs(std::vector<std::string> patterns);

  // Whether one matches this relative path, or its last part, in any letter case.
  [[nodiscard]] bool Match(const std::string& path) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace rasterd
