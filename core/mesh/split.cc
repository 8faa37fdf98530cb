#include "core/mesh/split.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/vertices.h"

namespace rasterd {

void SplitMesh(Mesh whole, std::span<const uint32_t> groups, const PieceTaker& take) {
  if (std::ranges::adjacent_find(groups, std::not_equal_to()) == groups.end()) {
    return take(groups.empty() ? 0 : groups[0], std::move(whole), {});
  }
  const auto corners = static_cast<size_t>(whole.topology);
  std::vector<size_t> counts(size_t{std::ranges::max(groups)} + 1);
  std::vector<FaceNumberer> numberers(counts.size());
  ForEachStretch(groups.size(), [&](size_t first, size_t end) {
    while (first < end) {
      const uint32_t group = groups[first];
      size_t count = 1;
      while (first + count < end && groups[first + count] == group) ++count;
      counts[group] += count;
      numberers[group].Add(first, count);
      first += count;
    }
  });
  std::vector<Buffer<uint32_t>> lists(counts.size());
  for (size_t group = 0; group < lists.size(); ++group)
    lists[group].reserve(counts[group] * corners);
  ForEachIndex(groups.size(), [&](size_t i) {
    for (size_t corner = 0; corner < corners; ++corner) {
      lists[groups[i]].push_back(whole.indices[i * corners + corner]);
    }
  });
  VertexNumbering numbering(whole.positions.size());
  for (uint32_t group = 0; group < lists.size(); ++group) {
    if (lists[group].empty()) continue;
    Mesh piece = {.topology = whole.topology,
                  .point_size = whole.point_size,
                  .faces = numberers[group].Finish(whole.faces)};
    piece.indices = std::move(lists[group]);
    const Buffer<uint32_t> vertices = numbering.Renumber(piece.indices);
    GatherVertices(whole, vertices, piece);
    take(group, std::move(piece), vertices);
  }
}

}  // namespace rasterd
