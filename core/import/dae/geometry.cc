#include "core/import/dae/geometry.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/colors.h"
#include "core/import/dae/primitives.h"
#include "core/import/dae/sources.h"
#include "core/import/limits.h"
#include "core/mesh/vertices.h"

namespace rasterd::dae {
namespace {

Element MeshOf(Element geometry) {
  const Element mesh = Child(geometry, "mesh");
  return mesh ? mesh : Child(geometry, "convex_mesh");
}

struct Input {
  Element element;
  size_t offset = 0;
  uint32_t set = 0;
};

// Where a source's values lie among all those of their kind.
struct Range {
  uint32_t first = 0;
  uint32_t count = 0;
};

// Each converts all rows of a source.
void Convert(const Table& table, Buffer<Vec3>& points) {
  points = MakeBuffer(table.Rows(), [&](size_t i) { return table.VectorAt(i); });
}
void Convert(const Table& table, Buffer<Vec3f>& normals) {
  normals = MakeBuffer(table.Rows(), [&](size_t i) { return Narrow(table.VectorAt(i)); });
}
void Convert(const Table& table, Buffer<Vec2f>& uvs) {
  uvs = MakeBuffer(table.Rows(), [&](size_t i) {
    return Vec2f{static_cast<float>(table.At(i, 0)), 1 - static_cast<float>(table.At(i, 1))};
  });
}
// They are sRGB in Blender's files too, which hold the bytes that it paints with.
void Convert(const Table& table, Buffer<Color>& colors) {
  Buffer<Vec3f> written;
  Convert(table, written);
  colors = LinearColors(QuantizeColors(written));
}

class GeometryReader {
 public:
  GeometryReader(const Document& document, Element geometry,
                 const std::set<uint32_t>& wanted_uv_sets, Warnings& warnings)
      : document_(document),
        mesh_(MeshOf(geometry)),
        wanted_uv_sets_(wanted_uv_sets),
        warnings_(warnings) {
    Load(PositionsOf(document, geometry), made_.points);
  }

  Geometry Read() {
    for (const Element child : mesh_) {
      document_.Spend(1);
      if (const std::optional<Topology> topology = TopologyOf(child)) Add(child, *topology);
    }
    for (auto& [kind, group] : groups_) {
      group.faces = numberers_[kind].Finish();
      made_.groups.push_back(Finish(std::move(group)));
    }
    return std::move(made_);
  }

 private:
  using GroupKind = std::pair<Topology, bool>;  // and whether it has colours

  template <class T>
  Range Load(Element source, Buffer<T>& all) {
    const auto [range, is_new] = ranges_.try_emplace({source, &all});
    if (!is_new) return range->second;
    Buffer<T> values;
    Convert(Table(document_, source, std::is_same_v<T, Vec2f> ? 2 : 3), values);
    CheckLimit(all.size() + values.size(), kModelVertices);
    range->second = {static_cast<uint32_t>(all.size()), static_cast<uint32_t>(values.size())};
    if (all.empty()) {
      all = std::move(values);
    } else {
      all.insert(all.end(), values.begin(), values.end());
    }
    return range->second;
  }

  // By semantic, and then by rising set. Those of <vertices> share the index of VERTEX.
  std::map<std::string_view, std::vector<Input>> InputsOf(Element primitive) const {
    std::map<std::string_view, std::vector<Input>> inputs;
    const auto add = [&](Element input, size_t offset) {
      document_.Spend(16);
      const std::string_view semantic = Attribute(input, "semantic");
      const uint32_t set = ParseId(Attribute(input, "set"));
      inputs[semantic == "UV" ? "TEXCOORD" : semantic].push_back(
          {input, offset, set == kNoId ? 0 : set});
    };
    for (const Element input : Children(primitive, "input")) add(input, OffsetOf(document_, input));
    if (const Element vertex = InputOf(primitive, "VERTEX")) {
      const Element named = document_.Find("vertices", Attribute(vertex, "source"), mesh_);
      for (const Element input : Children(named ? named : Child(mesh_, "vertices"), "input")) {
        add(input, OffsetOf(document_, vertex));
      }
    }
    for (auto& [semantic, list] : inputs) std::ranges::stable_sort(list, {}, &Input::set);
    return inputs;
  }

  void KeepTwoUvSets(Element primitive, std::vector<Input>& sets) {
    if (sets.size() <= 2) return;
    const auto unwanted = std::stable_partition(
        sets.begin() + (wanted_uv_sets_.contains(kNoId) ? 1 : 0), sets.end(),
        [&](const Input& input) { return wanted_uv_sets_.contains(input.set); });
    if (unwanted - sets.begin() > 2) {
      warnings_.Add({"skipped_map", fmt::format("The textures on {} use more than two sets of "
                                                "coordinates. The first stands in for the rest.",
                                                Describe(primitive))});
    }
    sets.resize(2);
  }

  // Appends an id for each corner. Returns an index that is out of range, if there is one.
  static std::optional<uint32_t> AppendIds(const Corners& corners, size_t offset, Range range,
                                           Buffer<uint32_t>& ids) {
    const size_t before = ids.size();
    ids.resize(before + corners.Count());
    std::optional<uint32_t> stray;
    ForEachIndex(corners.Count(), [&, out = ids.data() + before](size_t i) {
      const uint32_t index = corners.indices[i * corners.stride + offset];
      out[i] = index < range.count ? range.first + index : kNoId;
      if (index >= range.count) stray = std::min(index, stray.value_or(kNoId));
    });
    return stray;
  }

  template <class T>
  void AddAttribute(const Input& input, const Corners& corners, size_t earlier_corners,
                    Buffer<T>& all, CornerValues<T>& attribute) {
    const Range range = Load(SourceOf(document_, input.element), all);
    if (range.count > 0) attribute.ids.resize(earlier_corners, kNoId);
    // Exporters write -1 for a corner that has no value.
    if (range.count > 0 &&
        AppendIds(corners, input.offset, range, attribute.ids).value_or(kNoId) == kNoId) {
      return;
    }
    warnings_.Add(
        {"bad_attribute",
         fmt::format("{} has {} values, fewer than its corners use. The rest are left out.",
                     Quote(Attribute(input.element, "source")), range.count)});
  }

  [[nodiscard]] Error NoSuchPoint(Element primitive, uint32_t index, Range points) const {
    return document_.Fault(
        primitive,
        fmt::format("uses {}, but its mesh has {} positions, counted from 0.",
                    index == kNoId ? "a negative or huge index" : fmt::format("position {}", index),
                    points.count));
  }

  void Add(Element primitive, Topology topology) {
    auto inputs = InputsOf(primitive);
    const Input position = inputs["POSITION"].empty() ? Input() : inputs["POSITION"][0];
    const Range points = Load(SourceOf(document_, position.element), made_.points);
    const auto position_of = [&](const uint32_t* indices) {
      const uint32_t index = indices[position.offset];
      if (index >= points.count) throw NoSuchPoint(primitive, index, points);
      return made_.points[points.first + index];
    };
    const Corners corners = ReadCorners(document_, primitive, position_of, warnings_);
    const size_t first_face = made_.face_counts[topology];
    made_.face_counts[topology] += corners.sizes.size();
    if (corners.indices.empty()) return;

    const std::vector<Input>& colors = inputs["COLOR"];
    const GroupKind kind = {topology, !colors.empty()};
    numberers_[kind].Add(first_face, corners.sizes.size());
    PolygonMesh& group = groups_[kind];
    group.topology = topology;
    const size_t earlier = group.corners.size();
    CheckLimit(earlier + corners.Count(), kModelVertices);
    if (const auto stray = AppendIds(corners, position.offset, points, group.corners)) {
      throw NoSuchPoint(primitive, *stray, points);
    }
    if (!inputs["NORMAL"].empty() && topology == Topology::kTriangles) {
      AddAttribute(inputs["NORMAL"][0], corners, earlier, made_.normals, group.normals);
    }
    if (!colors.empty()) AddAttribute(colors[0], corners, earlier, made_.colors, group.colors);
    std::vector<Input>& uvs = inputs["TEXCOORD"];
    KeepTwoUvSets(primitive, uvs);
    for (size_t i = 0; i < uvs.size(); ++i) {
      AddAttribute(uvs[i], corners, earlier, made_.uvs, group.uvs[i]);
    }

    const bool has_second = uvs.size() > 1 && uvs[1].set != uvs[0].set;
    const Slot slot = {Trim(Attribute(primitive, "material")), has_second ? uvs[1].set : kNoId};
    const auto [number, is_new] = slot_numbers_.try_emplace(slot, made_.slots.size());
    if (is_new) made_.slots.push_back(slot);
    group.sizes.insert(group.sizes.end(), corners.sizes.begin(), corners.sizes.end());
    group.slots.resize(group.sizes.size(), number->second);
  }

  PolygonMesh Finish(PolygonMesh group) const {
    const auto finish = [&](auto& attribute, const auto& values) {
      if (attribute.ids.empty()) return;
      attribute.ids.resize(group.corners.size(), kNoId);
      attribute.values = values;
    };
    finish(group.normals, made_.normals);
    finish(group.colors, made_.colors);
    for (CornerValues<Vec2f>& set : group.uvs) finish(set, made_.uvs);
    const auto is_plain = [&](uint32_t size) {
      return size == static_cast<uint32_t>(group.topology);
    };
    if (std::ranges::all_of(group.sizes, is_plain)) group.sizes = Buffer<uint32_t>();
    return group;
  }

  const Document& document_;
  Element mesh_;
  const std::set<uint32_t>& wanted_uv_sets_;
  Warnings& warnings_;
  Geometry made_;
  std::map<std::pair<Element, const void*>, Range> ranges_;  // by source and by its buffer
  std::map<GroupKind, PolygonMesh> groups_;
  std::map<GroupKind, FaceNumberer> numberers_;
  std::map<Slot, uint32_t> slot_numbers_;
};

}  // namespace

Element PositionsOf(const Document& document, Element geometry) {
  return SourceOf(document, Child(MeshOf(geometry), "vertices"), "POSITION");
}

Geometry ReadGeometry(const Document& document, Element geometry,
                      const std::set<uint32_t>& wanted_uv_sets, Warnings& warnings) {
  for (const char* kind : {"spline", "brep"}) {
    if (const Element other = Child(geometry, kind)) {
      warnings.Add({"skipped_geometry",
                    fmt::format("{} is left out: only meshes are drawn.", Describe(other))});
    }
  }
  return GeometryReader(document, geometry, wanted_uv_sets, warnings).Read();
}

}  // namespace rasterd::dae
