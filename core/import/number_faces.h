#pragma once
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/polygons.h"

namespace rasterd {

// The numbers of the faces or polylines of a file that was parsed in pieces. `noted` lists those of
// a piece that are not exactly one primitive, and `starts` says where its indices start.
template <class Piece>
SharedFaceNumbers NumberFaces(const std::vector<Piece>& pieces,
                              std::vector<FacePolygon> Piece::*noted,
                              const std::vector<size_t>& starts,
                              Topology topology = Topology::kTriangles) {
  FaceNumberer numberer;
  const auto width = static_cast<size_t>(topology);
  size_t next_index = 0;
  const auto add_singles_up_to = [&](size_t index) {
    if (index > next_index) numberer.AddSingles((index - next_index) / width);
  };
  StopCheck check;
  for (size_t i = 0; i < pieces.size(); ++i) {
    for (const FacePolygon& face : pieces[i].*noted) {
      check.Step();
      const size_t first_index = starts[i] + face.first_index;
      const size_t primitives = PrimitivesOfFace(face.corners, topology);
      add_singles_up_to(first_index);
      numberer.AddFace(primitives);
      next_index = first_index + primitives * width;
    }
  }
  add_singles_up_to(starts.back());
  return numberer.Finish();
}

}  // namespace rasterd
