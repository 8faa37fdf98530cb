#include "core/import/dae/primitives.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/dae/numbers.h"
#include "core/import/dae/sources.h"
#include "core/import/surface.h"
#include "core/mesh/holes.h"
#include "core/mesh/polygons.h"

namespace rasterd::dae {
namespace {

class CornerReader {
 public:
  CornerReader(const Document& document, Element element, Warnings& warnings)
      : document_(document),
        element_(element),
        warnings_(warnings),
        corners_{IndexStride(document, element)} {}

  // Triangles or lines.
  void ReadEvenly(uint32_t size) {
    AppendAllLists();
    const size_t count = corners_.Count() / size;
    const uint32_t stated = ParseId(Attribute(element_, "count"));
    if (corners_.Count() % size != 0 || (count == 0 && stated != 0 && stated != kNoId)) WarnOfCut();
    corners_.sizes.assign(count, size);
    corners_.indices.resize(count * size * corners_.stride);
  }

  void ReadPolylist(Element vcount) {
    AppendAllLists();
    Buffer<uint32_t>& sizes = corners_.sizes = ReadIndices(document_, vcount);
    size_t whole = 0;
    size_t left = corners_.Count();
    for (; whole < sizes.size() && sizes[whole] <= left; ++whole) left -= sizes[whole];
    if (whole < sizes.size() || left > 0) WarnOfCut();
    sizes.resize(whole);
    corners_.indices.resize((corners_.Count() - left) * corners_.stride);
  }

  void ReadPolygons(const CornerPosition& position_of) {
    for (const Element child : element_) {
      const size_t before = corners_.Count();
      if (KindOf(child) == "p") {
        AppendList(child, corners_.indices);
      } else if (KindOf(child) == "ph") {
        AppendWithHoles(child, position_of);
      } else {
        continue;
      }
      corners_.sizes.push_back(corners_.Count() - before);
    }
  }

  // Each corner from the last of the first primitive on makes one: corners_at(i) lists its corners.
  template <class CornersAt>
  void ReadRuns(const CornersAt& corners_at) {
    constexpr size_t kSize = std::tuple_size_v<decltype(corners_at(size_t{0}))>;
    for (const Element list : Children(element_, "p")) {
      Buffer<uint32_t> run;
      const size_t count = AppendList(list, run);
      for (size_t i = kSize - 1; i < count; ++i) {
        for (const size_t corner : corners_at(i)) AppendCorner(run, corner);
        corners_.sizes.push_back(kSize);
      }
    }
  }

  Corners Take() {
    if (std::ranges::any_of(corners_.sizes, [](uint32_t size) { return size < 3; }) &&
        TopologyOf(element_) == Topology::kTriangles) {
      warnings_.Add(ShortFacesWarning());
    }
    return std::move(corners_);
  }

 private:
  void WarnOfCut() {
    warnings_.Add({"truncated", fmt::format("The indices in {} do not add up to its faces or "
                                            "lines. The whole ones are drawn.",
                                            Describe(element_))});
  }

  // Returns the number of corners.
  size_t AppendList(Element list, Buffer<uint32_t>& to) {
    Buffer<uint32_t> indices = ReadIndices(document_, list);
    const size_t count = indices.size() / corners_.stride;
    if (indices.size() % corners_.stride != 0) WarnOfCut();
    indices.resize(count * corners_.stride);
    if (to.empty()) {
      to = std::move(indices);
    } else {
      to.insert(to.end(), indices.begin(), indices.end());
    }
    return count;
  }

  void AppendAllLists() {
    for (const Element list : Children(element_, "p")) AppendList(list, corners_.indices);
  }

  void AppendCorner(const Buffer<uint32_t>& from, size_t corner) {
    check_.Step();
    const uint32_t* first = &from[corner * corners_.stride];
    corners_.indices.insert(corners_.indices.end(), first, first + corners_.stride);
  }

  void AppendWithHoles(Element polygon, const CornerPosition& position_of) {
    Buffer<uint32_t> rings;
    std::vector<uint32_t> sizes;
    sizes.push_back(AppendList(Child(polygon, "p"), rings));
    for (const Element hole : Children(polygon, "h")) sizes.push_back(AppendList(hole, rings));
    std::vector<Vec3f> positions(rings.size() / corners_.stride);
    if (positions.empty()) return;
    document_.Spend(positions.size() * sizes.size() / 2);
    const Vec3 origin = position_of(rings.data());
    ForEachIndex(positions.size(), [&](size_t i) {
      positions[i] = Narrow(position_of(&rings[i * corners_.stride]) - origin);
    });
    for (const uint32_t corner : BridgeHoles(positions, sizes)) AppendCorner(rings, corner);
  }

  const Document& document_;
  Element element_;
  Warnings& warnings_;
  Corners corners_;
  StopCheck check_;
};

}  // namespace

std::optional<Topology> TopologyOf(Element element) {
  const std::string_view kind = KindOf(element);
  if (kind == "lines" || kind == "linestrips") return Topology::kLines;
  for (const char* face : {"triangles", "polylist", "polygons", "tristrips", "trifans"}) {
    if (kind == face) return Topology::kTriangles;
  }
  return std::nullopt;
}

Corners ReadCorners(const Document& document, Element element, const CornerPosition& position_of,
                    Warnings& warnings) {
  CornerReader reader(document, element, warnings);
  const std::string_view kind = KindOf(element);
  if (kind == "lines") {
    reader.ReadEvenly(2);
  } else if (kind == "linestrips") {
    reader.ReadRuns([](size_t i) { return std::array{i - 1, i}; });
  } else if (kind == "tristrips") {
    reader.ReadRuns([](size_t i) { return std::array{i - 2 + i % 2, i - 1 - i % 2, i}; });
  } else if (kind == "trifans") {
    reader.ReadRuns([](size_t i) { return std::array{size_t{0}, i - 1, i}; });
  } else if (const Element vcount = Child(element, "vcount");
             !Trim(document.ListIn(vcount)).empty()) {
    reader.ReadPolylist(vcount);
  } else if (kind == "polygons") {
    reader.ReadPolygons(position_of);
  } else {
    reader.ReadEvenly(3);
  }
  return reader.Take();
}

}  // namespace rasterd::dae
