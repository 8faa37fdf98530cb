#include "core/import/gltf/gltf.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/gltf/document.h"
#include "core/import/gltf/meshes.h"
#include "core/import/gltf/motion.h"
#include "core/import/gltf/tree.h"
#include "core/import/limits.h"

namespace rasterd {
namespace gltf {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

constexpr auto kKnownExtensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",  // each channel that is not played warns
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_texture_basisu",  // each texture that has no fallback warns
    "KHR_xmp",
    "KHR_xmp_json_ld",  // they change no picture
    "VRM",
    "VRMC_springBone",
    "VRMC_vrm",  // an avatar at rest is its glTF
});

void CheckVersionAndExtensions(Document& document) {
  const Field root = document.Root();
  const std::string_view version = root["asset"]["version"].Text();
  // Version 1 has objects where version 2 has lists.
  if (version.empty() && root["meshes"].Size() > 0) {
    root["asset"]["version"].Warn("is missing", {"bad_value", "2.0 is assumed"});
  } else if (!version.starts_with("2")) {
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

Mat4 ReadMatrix(const Field& json) {
  const std::vector<double> m = json.Numbers({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  constexpr double kRounding = 1e-4;
  if (std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) > kRounding) {
    json.Warn("has a last row that is not 0, 0, 0, 1, as if it were written by rows",
              {"bad_value", "that row is ignored"});
  }
  return AffineFromColumns(m);
}

void ReadTransform(const Field& json, bool animated, Node& node) {
  const std::vector<double> q = json["rotation"].Numbers({0, 0, 0, 1});
  Decomposed parts = {json["translation"].Vector({0, 0, 0}),
                      {q[0], q[1], q[2], q[3]},
                      json["scale"].Vector({1, 1, 1})};
  if (parts.rotation == Vec4{0, 0, 0, 0}) json["rotation"].Warn("is all zeros", kIgnored);
  node.transform = parts.Matrix();
  if (json["matrix"]) {
    const Mat4 matrix = ReadMatrix(json["matrix"]);
    if (node.transform.rows != Mat4{}.rows) {
      json.Warn("has both a matrix and a translation, rotation or scale",
                {"bad_value", "only the matrix counts"});
    }
    node.transform = matrix;
    if (animated) parts = Decompose(matrix);
  }
  if (animated) node.placement = PlacementOf(parts);
}

ModelCamera ReadCamera(const Field& json) {
  ModelCamera camera{.name = std::string(json["name"].Text()),
                     .orthographic = json["type"].Choice({"perspective", "orthographic"}) == 1};
  const Field lens = json[camera.orthographic ? "orthographic" : "perspective"];
  if (const double fov = lens["yfov"].Number(0) * kDegreesPerRadian; fov > 0 && fov < 180) {
    camera.fov_degrees = fov;
  } else if (lens["yfov"]) {
    lens["yfov"].Warn("must be in radians, between 0 and pi", kIgnored);
  }
  if (const double half = std::abs(lens["ymag"].Number(0)); half > 0) camera.height = 2 * half;
  return camera;
}

Light ReadLight(const Field& json) {
  const std::string type = LowerCase(json["type"].Text());
  Light light{.type = LightType::kPoint,
              .color = Narrow(json["color"].Vector({1, 1, 1})),
              .intensity = json["intensity"].Number(1)};
  if (type == "directional") {
    light.type = LightType::kDirectional;
  } else if (type == "spot") {
    light.type = LightType::kSpot;
  } else if (type != "point") {
    json["type"].Fail("must be directional, point or spot");
  }
  if (const double range = json["range"].Number(0); range > 0) light.range = range;
  light.inner_cone_degrees = json["spot"]["innerConeAngle"].Number(0) * kDegreesPerRadian;
  light.outer_cone_degrees =
      json["spot"]["outerConeAngle"].Number(std::numbers::pi / 4) * kDegreesPerRadian;
  return light;
}

class Reader {
 public:
  Reader(Document& document, Model& model)
      : model_(model),
        document_(document),
        root_(document.Root()),
        nodes_(root_["nodes"].Items()),
        tree_(ReadTree(root_, nodes_)) {}

  void Read() {
    // VRM 1.0 has the extension VRMC_vrm, and faces +Z as glTF does.
    model_.faces_back = root_.Extension("VRM") && !root_.Extension("VRMC_vrm");
    model_.animations = ReadAnimations(document_, tree_.places);
    const std::vector<bool> can_show = ReadNodes();
    std::vector<bool> wanted(root_["meshes"].Size(), nodes_.empty());
    std::vector<std::optional<size_t>> mesh_of(nodes_.size());
    bool any_hidden = false;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (!tree_.in_scene[node]) continue;
      const std::optional<size_t> mesh =
          nodes_[node]["mesh"].OptionalIndex(wanted.size(), kLeftOut);
      any_hidden |= mesh && !can_show[node];
      if (!mesh || !can_show[node]) continue;
      mesh_of[node] = mesh;
      wanted[*mesh] = true;
    }
    if (any_hidden && std::ranges::count(wanted, true) == 0) {
      throw Error(ErrorKind::kInvalid, "empty_model",
                  "The model has nothing to draw: KHR_node_visibility hides all its meshes. Export "
                  "it with some of them visible.");
    }
    meshes_ = ReadMeshes(document_, wanted);
    for (const Field& json : root_["cameras"].Items()) model_.cameras.push_back(ReadCamera(json));
    for (const Field& json : root_["skins"].Items()) {
      Skin& skin = model_.skins.emplace_back();
      json.Attempt(kLeftOut, [&] { skin = ReadSkin(document_, json, tree_.places); });
    }
    for (const Field& json : root_.Extension("KHR_materials_variants")["variants"].Items()) {
      model_.variants.emplace_back(json["name"].Text());
    }
    for (const size_t node : tree_.order) {
      if (tree_.in_scene[node]) AddCameraAndLight(nodes_[node], tree_.places[node]);
      if (const auto mesh = mesh_of[node]) {
        AddMesh(nodes_[node], *mesh, model_.nodes[tree_.places[node]]);
      }
    }
    // A file with no nodes is a library of meshes.
    for (size_t mesh = 0; nodes_.empty() && mesh < meshes_.size(); ++mesh) {
      AddParts(model_.nodes.emplace_back(), meshes_[mesh]);
    }
  }

 private:
  // Returns, for each of the document's nodes, whether it shows at rest or an animation may show
  // it.
  std::vector<bool> ReadNodes() {
    std::vector<bool> moved(nodes_.size());
    std::vector<bool> switched(nodes_.size());
    for (const Animation& animation : model_.animations) {
      for (const AnimationChannel& channel : animation.channels) {
        (channel.property == AnimatedProperty::kVisibility ? switched : moved)[channel.node] = true;
      }
    }
    std::vector<bool> can_show(nodes_.size());
    model_.nodes.reserve(nodes_.size());
    for (const size_t index : tree_.order) {
      const int32_t parent = tree_.parents[index];
      const int32_t place = tree_.places[index];
      Node& node = model_.nodes.emplace_back();
      if (parent != Node::kRoot) node.parent = tree_.places[parent];
      ReadTransform(nodes_[index], moved[place], node);
      node.visible = nodes_[index].Extension("KHR_node_visibility")["visible"].Flag(true);
      can_show[index] =
          (node.visible || switched[place]) && (parent == Node::kRoot || can_show[parent]);
    }
    return can_show;
  }

  void AddCameraAndLight(const Field& json, int32_t place) {
    if (const auto index = json["camera"].OptionalIndex(model_.cameras.size(), kLeftOut)) {
      ModelCamera& camera = model_.cameras[*index];
      if (camera.node == Node::kRoot) camera.node = place;
    }
    if (const Field index = json.Extension("KHR_lights_punctual")["light"]) {
      index.Attempt(kLeftOut, [&] {
        model_.lights.push_back(
            {place, ReadLight(root_.Extension("KHR_lights_punctual")["lights"].At(index))});
      });
    }
  }

  void AddMesh(const Field& json, size_t mesh, Node& node) {
    node.skin = json["skin"].OptionalIndex(model_.skins.size(), kLeftOut);
    const Field weights =
        json["weights"] ? json["weights"] : root_["meshes"].At(json["mesh"])["weights"];
    document_.Spend(weights.Size() * sizeof(double));
    node.morph_weights = weights.Numbers();
    node.instances = ReadInstances(document_, json.Extension("EXT_mesh_gpu_instancing"));
    AddParts(node, meshes_[mesh]);
    if (node.skin) CheckJoints(json["skin"], model_.skins[*node.skin], node.parts);
  }

  void CheckJoints(const Field& index, const Skin& skin, const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      if (!part.deformation || skin.empty()) continue;
      const auto [used, is_new] = joints_used_.try_emplace(part.deformation.get());
      if (is_new) used->second = JointsUsed(*part.deformation);
      if (used->second <= skin.size()) continue;
      index.Warn("has fewer joints than its mesh uses", {kLeftOut.code, "the others are left out"});
    }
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
  Document& document_;
  Field root_;
  std::vector<Field> nodes_;
  Tree tree_;
  std::vector<std::vector<Part>> meshes_;
  std::map<const Deformation*, size_t> joints_used_;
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
  Model model{.format = IsGlb(file.bytes.view) ? "glb" : "gltf", .unit = "meter", .meters = 1};
  gltf::Document document(file, model.warnings);
  document.Read([&] {
    gltf::CheckVersionAndExtensions(document);
    gltf::Reader(document, model).Read();
  });
  return model;
}

}  // namespace rasterd
