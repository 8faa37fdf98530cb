#include "core/import/gltf/gltf.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/gltf/document.h"
#include "core/import/gltf/meshes.h"
#include "core/import/gltf/motion.h"
#include "core/import/limits.h"

namespace rasterd {
namespace gltf {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

constexpr auto kKnownExtensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "KHR_texture_basisu",  // each texture that has no fallback warns
    "KHR_xmp",
    "KHR_xmp_json_ld",  // they change no picture
});

void CheckVersionAndExtensions(Document& document) {
  const Field root = document.Root();
  const std::string_view version = root["asset"]["version"].Text();
  if (!version.starts_with("2")) {
    throw BadModel(fmt::format("/asset/version is {}. Convert the model to glTF 2.0.",
                               version.empty() ? "missing" : Quote(version)));
  }
  for (const char* list : {"extensionsRequired", "extensionsUsed"}) {
    for (const Field& name : root[list].Items()) {
      if (std::ranges::count(kKnownExtensions, name.Text()) > 0) continue;
      document.Warn(
          {"unsupported_extension",
           fmt::format("The extension {} is not supported, and is ignored.", Quote(name.Text()))});
    }
  }
}

// The document's nodes, with parents before their children and the scene's first.
struct Tree {
  std::vector<size_t> order;
  std::vector<int32_t> places;   // in `order`
  std::vector<int32_t> parents;  // as the document numbers them
  std::vector<bool> drawn;
};

Tree ReadTree(const Field& root, const std::vector<Field>& nodes) {
  CheckLimit(nodes.size(), kModelInstances);
  Tree tree{.places = std::vector(nodes.size(), Node::kRoot),
            .parents = std::vector(nodes.size(), Node::kRoot),
            .drawn = std::vector(nodes.size(), root["scenes"].Size() == 0)};
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (const Field& child : nodes[node]["children"].Items()) {
      int32_t& parent = tree.parents[child.IndexBelow(nodes.size())];
      if (parent != Node::kRoot) child.Fail("is a node that has a parent already");
      parent = static_cast<int32_t>(node);
    }
  }
  std::vector<size_t> starts;
  if (root["scenes"].Size() > 0) {
    const Field scene =
        root["scene"] ? root["scenes"].At(root["scene"]) : root["scenes"].Items()[0];
    for (const Field& node : scene["nodes"].Items()) {
      starts.push_back(node.IndexBelow(nodes.size()));
      tree.drawn[starts.back()] = true;
    }
  }
  for (size_t node = 0; node < nodes.size(); ++node) starts.push_back(node);
  std::vector<uint32_t> depths(nodes.size(), 1);
  for (const size_t start : starts) {
    if (tree.parents[start] != Node::kRoot || tree.places[start] != Node::kRoot) continue;
    for (std::vector<size_t> stack = {start}; !stack.empty();) {
      const size_t node = stack.back();
      stack.pop_back();
      tree.places[node] = static_cast<int32_t>(tree.order.size());
      tree.order.push_back(node);
      CheckLimit(depths[node], kModelNesting);
      const std::vector<Field> children = nodes[node]["children"].Items();
      for (auto child = children.rbegin(); child != children.rend(); ++child) {
        stack.push_back(child->Count());
        depths[stack.back()] = depths[node] + 1;
        if (tree.drawn[node]) tree.drawn[stack.back()] = true;
      }
    }
  }
  const size_t lost = std::ranges::find(tree.places, Node::kRoot) - tree.places.begin();
  if (lost < nodes.size()) nodes[lost].Fail("is in or below a cycle of nodes");
  return tree;
}

void ReadTransform(const Field& json, bool animated, Node& node) {
  Decomposed parts;
  if (json["matrix"]) {
    node.transform = AffineFromColumns(json["matrix"].Numbers(std::vector<double>(16)));
  } else {
    const std::vector<double> q = json["rotation"].Numbers({0, 0, 0, 1});
    parts = {json["translation"].Vector({0, 0, 0}),
             {q[0], q[1], q[2], q[3]},
             json["scale"].Vector({1, 1, 1})};
    node.transform = parts.Matrix();
  }
  if (animated) node.placement = PlacementOf(parts);
}

ModelCamera ReadCamera(const Field& json) {
  ModelCamera camera{.name = std::string(json["name"].Text()),
                     .orthographic = json["type"].Text() == "orthographic"};
  const Field lens = json[camera.orthographic ? "orthographic" : "perspective"];
  if (const double fov = lens["yfov"].Number(0) * kDegreesPerRadian; fov > 0 && fov < 180) {
    camera.fov_degrees = fov;
  }
  if (const double half = std::abs(lens["ymag"].Number(0)); half > 0) camera.height = 2 * half;
  return camera;
}

Light ReadLight(const Field& json) {
  Light light{.type = LightType::kPoint,
              .color = Narrow(json["color"].Vector({1, 1, 1})),
              .intensity = json["intensity"].Number(1)};
  if (json["type"].Text() == "directional") light.type = LightType::kDirectional;
  if (json["type"].Text() == "spot") light.type = LightType::kSpot;
  if (const double range = json["range"].Number(0); range > 0) light.range = range;
  light.inner_cone_degrees = json["spot"]["innerConeAngle"].Number(0) * kDegreesPerRadian;
  light.outer_cone_degrees =
      json["spot"]["outerConeAngle"].Number(std::numbers::pi / 4) * kDegreesPerRadian;
  return light;
}

class Reader {
 public:
  Reader(const ModelFile& file, Model& model)
      : model_(model), document_(file, model.warnings), root_(document_.Root()) {}

  void Read() {
    CheckVersionAndExtensions(document_);
    const std::vector<Field> nodes = root_["nodes"].Items();
    const Tree tree = ReadTree(root_, nodes);
    std::vector<bool> wanted(root_["meshes"].Size(), nodes.empty());
    for (size_t node = 0; node < nodes.size(); ++node) {
      const Field mesh = nodes[node]["mesh"];
      if (mesh && tree.drawn[node]) wanted[mesh.IndexBelow(wanted.size())] = true;
    }
    meshes_ = ReadMeshes(document_, wanted);
    for (const Field& json : root_["cameras"].Items()) model_.cameras.push_back(ReadCamera(json));
    for (const Field& json : root_["skins"].Items()) {
      model_.skins.push_back(ReadSkin(document_, json, tree.places));
    }
    for (const Field& json : root_.Extension("KHR_materials_variants")["variants"].Items()) {
      model_.variants.emplace_back(json["name"].Text());
    }
    model_.animations = ReadAnimations(document_, tree.places);
    std::vector<bool> animated(nodes.size());
    for (const Animation& animation : model_.animations) {
      for (const AnimationChannel& channel : animation.channels) animated[channel.node] = true;
    }
    model_.nodes.reserve(nodes.size());
    for (const size_t index : tree.order) {
      const int32_t parent = tree.parents[index];
      model_.nodes.push_back({.parent = parent == Node::kRoot ? parent : tree.places[parent]});
      ReadTransform(nodes[index], animated[tree.places[index]], model_.nodes.back());
      if (tree.drawn[index]) ReadContent(nodes[index], tree.places[index]);
    }
    // A file with no nodes is a library of meshes.
    for (size_t mesh = 0; nodes.empty() && mesh < meshes_.size(); ++mesh) {
      AddParts(model_.nodes.emplace_back(), meshes_[mesh]);
    }
  }

 private:
  void ReadContent(const Field& json, int32_t place) {
    if (const Field index = json["camera"]) {
      ModelCamera& camera = model_.cameras[index.IndexBelow(model_.cameras.size())];
      if (camera.node == Node::kRoot) camera.node = place;
    }
    if (const Field index = json.Extension("KHR_lights_punctual")["light"]) {
      model_.lights.push_back(
          {place, ReadLight(root_.Extension("KHR_lights_punctual")["lights"].At(index))});
    }
    if (!json["mesh"]) return;
    Node& node = model_.nodes[place];
    if (json["skin"]) node.skin = json["skin"].IndexBelow(model_.skins.size());
    const Field weights =
        json["weights"] ? json["weights"] : root_["meshes"].At(json["mesh"])["weights"];
    document_.Spend(weights.Size() * sizeof(double));
    node.morph_weights = weights.Numbers();
    node.instances = ReadInstances(document_, json.Extension("EXT_mesh_gpu_instancing"));
    AddParts(node, meshes_[json["mesh"].Count()]);
  }

  void AddParts(Node& node, const std::vector<Part>& parts) {
    const size_t copies = std::max<size_t>(1, node.instances.size());
    CheckLimit(instances_ += copies * std::max<size_t>(1, parts.size()), kModelInstances);
    for (const Part& part : parts) {
      CheckLimit(primitives_ += copies * part.mesh->PrimitiveCount(), kModelPrimitives);
      // Posing makes a copy for each node.
      if (part.deformation) document_.Spend(part.mesh->positions.size() * 2 * sizeof(Vec3f));
    }
    node.parts = parts;
  }

  Model& model_;
  Document document_;
  Field root_;
  std::vector<std::vector<Part>> meshes_;
  uint64_t instances_ = 0;
  uint64_t primitives_ = 0;
};

}  // namespace
}  // namespace gltf

bool IsGlb(ByteView bytes) { return AsText(bytes).starts_with("glTF"); }

bool IsGltf(ByteView bytes) {
  // Keys come in any order, so the start may show only one of these.
  constexpr size_t kStart = 4096;
  const std::string_view start = Trim(TextOfFile(bytes.first(std::min(bytes.size(), kStart))));
  constexpr std::array kKeys = {"\"asset\"", "\"accessors\"", "\"bufferViews\"",   "\"buffers\"",
                                "\"nodes\"", "\"meshes\"",    "\"extensionsUsed\""};
  return start.starts_with('{') && std::ranges::any_of(kKeys, [&](const char* key) {
           return start.find(key) != std::string_view::npos;
         });
}

Model ReadGltf(const ModelFile& file) {
  Model model{.format = IsGlb(file.bytes.view) ? "glb" : "gltf", .unit = "meter"};
  gltf::Reader(file, model).Read();
  return model;
}

}  // namespace rasterd
