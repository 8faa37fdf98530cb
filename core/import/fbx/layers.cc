#include "core/import/fbx/layers.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/mesh/vertices.h"

namespace rasterd::fbx {
namespace {

// Each element, with the property that its textures drive.
constexpr auto kTextureElements = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"LayerElementTexture", "DiffuseColor"},
    {"LayerElementTransparentTextures", "TransparentColor"},
    {"LayerElementTransparencyFactorTextures", "TransparencyFactor"},
    {"LayerElementEmissiveTextures", "EmissiveColor"},
    {"LayerElementNormalMapTextures", "NormalMap"},
    {"LayerElementBumpTextures", "Bump"},
});

// A number for each polygon.
class PolygonNumbers {
 public:
  PolygonNumbers(const Tree& tree, const Record& element, std::string_view list, int32_t absent)
      : absent_(absent) {
    const std::string_view mapping = element["MappingInformationType"].String();
    if (mapping == "NoMappingInformation") return;
    numbers_ = tree.List<int32_t>(element[list]);
    if (mapping == "AllSame" && !numbers_.empty()) numbers_.resize(1);
  }

  [[nodiscard]] bool Varies() const { return numbers_.size() > 1; }
  int32_t operator[](size_t polygon) const {
    return numbers_.empty() ? absent_ : numbers_[std::min(polygon, numbers_.size() - 1)];
  }

 private:
  Buffer<int32_t> numbers_;
  int32_t absent_;
};

}  // namespace

Buffer<uint32_t> IdsOfCorners(const Tree& tree, const Record& element, std::string_view indices,
                              const PolygonMesh& mesh) {
  const std::string_view mapping = element["MappingInformationType"].String();
  const size_t count = mesh.corners.size();
  Buffer<uint32_t> ids;
  if (mapping == "ByPolygonVertex") {
    ids = IndicesInOrder(count);
  } else if (mapping == "ByVertice" || mapping == "ByVertex" || mapping == "ByControlPoint") {
    ids = MakeBuffer(count, [&](size_t i) { return mesh.corners[i]; });
  } else if (mapping == "ByPolygon" || mapping == "AllSame") {
    ids.resize(count);
    uint32_t* next = ids.data();
    ForEachIndex(mesh.sizes.size(), [&, same = mapping == "AllSame"](size_t polygon) {
      next = std::fill_n(next, mesh.sizes[polygon], same ? 0 : polygon);
    });
  }
  if (element["ReferenceInformationType"].String() == "Direct") return ids;
  const Buffer<int32_t> places = tree.List<int32_t>(element[indices]);
  if (places.empty()) return ids;
  ForEachIndex(ids.size(), [&](size_t i) {
    ids[i] = ids[i] < places.size() ? static_cast<uint32_t>(places[ids[i]]) : kNoId;
  });
  return ids;
}

std::vector<SlotSource> ReadSlots(const Tree& tree, const Record& geometry, PolygonMesh& mesh) {
  const PolygonNumbers materials(tree, geometry["LayerElementMaterial"], "Materials", 0);
  std::vector<PolygonNumbers> textures;
  textures.reserve(kTextureElements.size());
  for (const auto& [element, property] : kTextureElements) {
    textures.emplace_back(tree, geometry[element], "TextureId", -1);
  }
  // Polygons with one material and one colour texture take their other textures from the first.
  const auto source_of = [&](size_t polygon) {
    SlotSource source = {materials[polygon]};
    for (size_t kind = 0; kind < textures.size(); ++kind) {
      const int32_t texture = textures[kind][polygon];
      if (texture >= 0) source.textures.emplace_back(kTextureElements[kind].second, texture);
    }
    return source;
  };
  if (!materials.Varies() && !textures[0].Varies()) return {source_of(0)};

  std::vector<SlotSource> sources;
  std::map<std::pair<int32_t, int32_t>, uint32_t> slots;
  auto last = slots.end();
  mesh.slots.resize(mesh.sizes.size());
  ForEachIndex(mesh.sizes.size(), [&](size_t polygon) {
    const std::pair key(materials[polygon], textures[0][polygon]);
    if (last == slots.end() || last->first != key)
      last = slots.try_emplace(key, slots.size()).first;
    if (last->second == sources.size()) {
      CheckLimit(slots.size(), kModelInstances);
      sources.push_back(source_of(polygon));
    }
    mesh.slots[polygon] = last->second;
  });
  return sources;
}

}  // namespace rasterd::fbx
