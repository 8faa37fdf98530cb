#pragma once
#include <map>
#include <set>
#include <utility>

#include "core/import/threemf/part.h"

namespace rasterd {

// Counts a package's triangles through its parts, and through all the objects of each.
class FaceOrder {
 public:
  // Does nothing for a part that it has had.
  void AddPart(const ModelPart& part);

  // The triangles before those of an object, whose part it has had.
  [[nodiscard]] size_t Before(pugi::xml_node object) const { return earlier_.at(object); }
  // Likewise for the triangles that stand for a lattice or slices, which follow the file's own.
  size_t BeforeGenerated(size_t triangles) { return std::exchange(count_, count_ + triangles); }

 private:
  std::set<const ModelPart*> parts_;
  std::map<pugi::xml_node, size_t> earlier_;
  size_t count_ = 0;
};

}  // namespace rasterd
