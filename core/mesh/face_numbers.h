#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/mesh/mesh.h"

// From a mesh's primitives back to the faces, lines or vertices of its file. Whatever drops, splits
// or reorders primitives notes where each came from, and leaves the older numbers as they are.
namespace rasterd {

// Null where each primitive's place is its own.
using SharedFaceNumbers = std::shared_ptr<const FaceNumbers>;

// A place, from 0, for each primitive. With neither `runs` nor `list`, that is the primitive's own.
struct FaceNumbers {
  // Primitives whose places rise by one, up to the next run.
  struct Run {
    static constexpr size_t kRepeatBits = 64;

    uint32_t first_primitive;
    uint32_t first_place;
    uint64_t repeats;  // bit n: primitive n of the run has the place of the one before it instead
  };

  std::vector<Run> runs;
  std::vector<uint32_t> list;  // for each primitive, where runs would take more memory
  SharedFaceNumbers source;    // if set, the places are those of its primitives
  uint32_t earlier_faces = 0;  // of the file's other meshes; added to the result
};

// The position in its file, from 1, of the face that a primitive belongs to.
uint32_t FaceNumberOf(const Mesh& mesh, size_t primitive);

// Takes the places of primitives, in their order. Triangles that follow each other take no memory,
// polygons a quarter of a byte for each triangle, and anything else at most about four bytes.
class FaceNumberer {
 public:
  // `count` primitives, whose places rise from `first_place`.
  void Add(size_t first_place, size_t count = 1);
  // `count` faces of one primitive each, after the last face.
  void AddSingles(size_t count) {
    if (count > 0) Add(next_place_, count);
  }
  // One face after the last. With no primitives, it only keeps its place.
  void AddFace(size_t primitives);

  [[nodiscard]] SharedFaceNumbers Finish(SharedFaceNumbers source = nullptr);

 private:
  void StartRun(size_t place);

  FaceNumbers made_;
  size_t primitives_ = 0;
  size_t last_place_ = 0;  // of the last primitive
  size_t next_place_ = 0;
};

// `places` has one for each primitive.
SharedFaceNumbers ListedFaces(std::span<const uint32_t> places, SharedFaceNumbers source = nullptr);

// For a mesh that follows others in its file.
SharedFaceNumbers FacesAfter(size_t earlier_faces, SharedFaceNumbers own = nullptr);

// A file's faces, lines and points are counted apart.
class FaceCounts {
 public:
  size_t& operator[](Topology topology) { return counts_[static_cast<size_t>(topology) - 1]; }
  size_t operator[](Topology topology) const { return counts_[static_cast<size_t>(topology) - 1]; }
  void operator+=(const FaceCounts& more) {
    for (size_t i = 0; i < counts_.size(); ++i) counts_[i] += more.counts_[i];
  }

 private:
  std::array<size_t, 3> counts_{};
};

}  // namespace rasterd
