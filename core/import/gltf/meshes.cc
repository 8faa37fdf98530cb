#include "core/import/gltf/meshes.h"

#include <map>
#include <string>

#include "core/base/parallel.h"
#include "core/import/gltf/face_count.h"
#include "core/import/gltf/material.h"
#include "core/import/gltf/primitive.h"

namespace rasterd::gltf {
namespace {

constexpr Remedy kSkippedPrimitive = {"skipped_primitive"};

// Reads each material when it is first used.
class Materials {
 public:
  explicit Materials(Document& document)
      : document_(document),
        variant_count_(document.Root().Extension("KHR_materials_variants")["variants"].Size()) {}

  void Dress(Part& part, const Field& primitive) {
    const Field index = primitive["material"];
    if (index) {
      index.Attempt({"missing_material", "the default material is used"},
                    [&] { part.material = At(index); });
    }
    if (!part.material) part.material = Default(!part.mesh->colors.empty());
    if (part.material->anisotropy > 0 && part.mesh->tangents.empty() && part.mesh->uvs[0].empty()) {
      primitive.Warn("has neither tangents nor texture coordinates",
                     {"no_uvs", "its material's anisotropy is left out"});
    }
    std::vector<VariantMaterial> variants;
    for (const Field& mapping : primitive.Extension("KHR_materials_variants")["mappings"].Items()) {
      mapping.Attempt({"missing_material"}, [&] {
        const std::shared_ptr<const Material> material = At(mapping["material"]);
        for (const Field& json : mapping["variants"].Items()) {
          if (const auto variant = json.OptionalIndex(variant_count_, kIgnored)) {
            variants.push_back({*variant, material});
          }
        }
      });
    }
    if (variants.empty()) return;
    part.variants = std::make_shared<const std::vector<VariantMaterial>>(std::move(variants));
  }

 private:
  std::shared_ptr<const Material> At(const Field& index) {
    std::shared_ptr<const Material>& material = read_[index.Count()];
    if (!material) {
      material = std::make_shared<const Material>(
          ReadMaterial(document_, document_.Root()["materials"].At(index)));
    }
    return material;
  }

  // glTF's own default is a rough white metal, on which a shape is hard to read.
  std::shared_ptr<const Material> Default(bool under_colors) {
    std::shared_ptr<const Material>& shared = defaults_[under_colors];
    if (!shared) {
      Material material{.double_sided = false, .colorless = true};
      if (under_colors) material.base_color = kWhite;
      shared = std::make_shared<const Material>(material);
    }
    return shared;
  }

  Document& document_;
  size_t variant_count_;
  std::map<size_t, std::shared_ptr<const Material>> read_;
  std::map<bool, std::shared_ptr<const Material>> defaults_;
};

std::string GeometryKey(const Field& primitive) {
  std::string key = primitive.Extension("KHR_draco_mesh_compression").Json();
  for (const char* name : {"attributes", "indices", "mode", "targets"}) {
    key += primitive[name].Json() + ' ';
  }
  return key;
}

}  // namespace

std::vector<std::vector<Part>> ReadMeshes(Document& document, const std::vector<bool>& wanted) {
  struct Use {
    size_t mesh;
    Field json;
    size_t primitive;
  };
  const std::vector<Field> meshes = document.Root()["meshes"].Items();
  std::vector<Use> uses;
  std::vector<Primitive> primitives;
  std::map<std::string, size_t> by_key;
  FaceCounts faces;
  for (size_t mesh = 0; mesh < meshes.size(); ++mesh) {
    const Field listed = wanted[mesh] ? meshes[mesh] : meshes[mesh].Muted();
    for (const Field& json : listed["primitives"].Items()) {
      const FaceCounts earlier = faces;
      faces += CountFaces(document.Root(), json);
      if (!wanted[mesh]) continue;
      if (!json["attributes"]["POSITION"]) {
        json.Warn("has no positions", kSkippedPrimitive);
        continue;
      }
      const auto [found, is_new] = by_key.try_emplace(GeometryKey(json), primitives.size());
      if (is_new) primitives.emplace_back(document, json, earlier);
      uses.push_back({mesh, json, found->second});
    }
  }
  std::vector<Part> built(primitives.size());
  ParallelFor(built.size(), [&](size_t i) { built[i] = primitives[i].Build(); });
  for (const Primitive& primitive : primitives) primitive.WarnOfLosses();
  Materials materials(document);
  std::vector<std::vector<Part>> parts(meshes.size());
  for (const Use& use : uses) {
    if (built[use.primitive].mesh->indices.empty()) {
      use.json.Warn("is empty", kSkippedPrimitive);
      continue;
    }
    materials.Dress(parts[use.mesh].emplace_back(built[use.primitive]), use.json);
  }
  return parts;
}

}  // namespace rasterd::gltf
