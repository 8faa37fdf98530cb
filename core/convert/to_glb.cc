#include "to_glb.h"

#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/base/uri.h"
#include "core/import/gltf/face_places.h"
#include "core/import/limits.h"
#include "core/import/material_sketch.h"
#include "core/math/color.h"
#include "core/mesh/triangulate.h"

namespace rasterd {
namespace {

using nlohmann::json;

template <class T>
std::string_view RawBytes(const T* values, size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

std::string Word(size_t value) {
  const auto word = static_cast<uint32_t>(value);
  return std::string(RawBytes(&word, 1));
}

struct Primitives {
  std::vector<uint32_t> indices;
  std::vector<uint32_t> face_places;  // for each primitive; empty if counting them tells
};

// A mesh's points, lines and triangles.
std::array<Primitives, 3> PrimitivesOf(const aiMesh& mesh, size_t earlier_faces) {
  std::array<Primitives, 3> lists;
  const std::span faces(mesh.mFaces, mesh.mNumFaces);
  const bool in_order =
      std::ranges::all_of(faces, [](const aiFace& face) { return face.mNumIndices == 3; });
  std::vector<Vec3f> corners;
  std::vector<uint32_t> cut;
  for (size_t i = 0; i < faces.size(); ++i) {
    const std::span indices(faces[i].mIndices, faces[i].mNumIndices);
    if (indices.empty()) continue;
    const size_t width = std::min<size_t>(indices.size(), 3);
    Primitives& list = lists[width - 1];
    if (!in_order) {
      list.face_places.insert(list.face_places.end(), indices.size() - width + 1,
                              earlier_faces + i);
    }
    if (indices.size() <= 3) {
      for (const uint32_t index : indices) list.indices.push_back(index);
      continue;
    }
    corners.clear();
    for (const uint32_t index : indices) {
      if (index >= mesh.mNumVertices) throw std::runtime_error("a face has no such vertex");
      const aiVector3D& corner = mesh.mVertices[index];
      corners.push_back({corner.x, corner.y, corner.z});
    }
    cut.resize(3 * (corners.size() - 2));
    TriangulatePolygon(corners, cut);
    for (const uint32_t corner : cut) list.indices.push_back(indices[corner]);
  }
  return lists;
}

class Writer {
 public:
  explicit Writer(const aiScene& scene) : scene_(scene) {}

  std::string Write() {
    root_["asset"]["version"] = "2.0";
    WriteUp();
    for (const aiMesh* mesh : std::span(scene_.mMeshes, scene_.mNumMeshes)) WriteMesh(*mesh);
    WriteNode(*scene_.mRootNode, 0);
    root_["buffers"][0]["byteLength"] = binary_.size();
    const std::string text = root_.dump(-1, ' ', false, json::error_handler_t::replace);
    constexpr size_t kHeaders = 28;
    const size_t size = kHeaders + text.size() + binary_.size();
    CheckLimit(size + 1, kExpandedBytes);
    binary_.insert(0, "glTF" + Word(2) + Word(size) + Word(text.size()) + "JSON" + text +
                          Word(binary_.size()) + "BIN" + '\0');
    return std::move(binary_);
  }

 private:
  size_t Add(const char* list, json item) {
    root_[list].push_back(std::move(item));
    return root_[list].size() - 1;
  }

  void Warn(const char* code, const std::string& message) {
    root_["extras"]["warnings"].push_back({{"code", code}, {"message", message}});
  }

  size_t AddView(std::string_view bytes) {
    binary_ += bytes;
    return Add("bufferViews", {{"buffer", 0},
                               {"byteOffset", binary_.size() - bytes.size()},
                               {"byteLength", bytes.size()}});
  }

  template <class T>
  size_t AddAccessor(const T* values, size_t count) {
    constexpr bool kIndices = std::is_same_v<T, uint32_t>;
    return Add("accessors", {{"bufferView", AddView(RawBytes(values, count))},
                             {"count", count},
                             {"componentType", kIndices ? 5125 : 5126},
                             {"type", kIndices ? "SCALAR" : fmt::format("VEC{}", sizeof(T) / 4)}});
  }

  // assimp's root turns the file's up to +Y. The root is left out, so that the coordinates stay.
  void WriteUp() {
    const aiMatrix4x4& matrix = scene_.mRootNode->mTransformation;
    root_["extras"] = {{"up", {matrix.b1, matrix.b2, matrix.b3}}};
  }

  [[nodiscard]] bool IsTextured(const aiMesh& mesh) const {
    return scene_.mMaterials[mesh.mMaterialIndex]->GetTextureCount(aiTextureType_DIFFUSE) > 0;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited
  size_t WriteNode(const aiNode& node, size_t depth) {
    CheckLimit(depth, kModelNesting);
    CheckLimit(root_["nodes"].size(), kModelInstances);
    json item = json::object();
    for (unsigned i = 0; i < 16 && depth > 0; ++i) {
      item["matrix"].push_back(node.mTransformation[i % 4][i / 4]);
    }
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
      item["children"].push_back(Add("nodes", {{"mesh", mesh}}));
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
      item["children"].push_back(WriteNode(*child, depth + 1));
    }
    return Add("nodes", std::move(item));
  }

  static float Linear(float value) { return static_cast<float>(SrgbToLinear(ClampToUnit(value))); }

  void WriteMesh(const aiMesh& mesh) {
    const size_t count = mesh.mNumVertices;
    const aiMaterial& material = *scene_.mMaterials[mesh.mMaterialIndex];
    json attributes = {{"POSITION", AddAccessor(mesh.mVertices, count)}};
    if (mesh.HasNormals()) attributes["NORMAL"] = AddAccessor(mesh.mNormals, count);
    if (mesh.HasTextureCoords(0)) {
      std::vector<Vec2f> uvs;
      for (const auto& uv : std::span(mesh.mTextureCoords[0], count))
        uvs.push_back({uv.x, 1 - uv.y});
      attributes["TEXCOORD_0"] = AddAccessor(uvs.data(), count);
    }
    // Beside a texture, vertex colours are usually a game's masks.
    const bool colored = mesh.HasVertexColors(0) && !IsTextured(mesh);
    if (colored) {
      std::vector<Vec3f> colors;
      for (const aiColor4D& color : std::span(mesh.mColors[0], count)) {
        colors.push_back({Linear(color.r), Linear(color.g), Linear(color.b)});
      }
      attributes["COLOR_0"] = AddAccessor(colors.data(), count);
    }
    const auto [known, is_new] = materials_.try_emplace({mesh.mMaterialIndex, colored});
    if (is_new) known->second = Add("materials", MaterialJson(material, colored));
    json primitives = json::array();
    const auto lists = PrimitivesOf(mesh, faces_);
    faces_ += mesh.mNumFaces;
    for (size_t kind = 0; kind < lists.size(); ++kind) {
      const auto& [indices, places] = lists[kind];
      if (indices.empty()) continue;
      primitives.push_back({{"attributes", attributes},
                            {"indices", AddAccessor(indices.data(), indices.size())},
                            {"mode", kind * kind},  // 0, 1 and 4
                            {"material", known->second}});
      if (places.empty()) continue;
      primitives.back()["extensions"][gltf::kFacePlacesExtension]["accessor"] =
          AddAccessor(places.data(), places.size());
    }
    Add("meshes", {{"primitives", primitives}});
  }

  static std::string PathOf(const aiMaterial& material, aiTextureType type) {
    aiString path;
    material.GetTexture(type, 0, &path);
    return path.C_Str();
  }

  // Null if there is none.
  json TextureInfo(const aiMaterial& material, aiTextureType type) {
    const std::string path = PathOf(material, type);
    if (path.empty()) return nullptr;
    const auto [known, is_new] = textures_.try_emplace(path);
    if (is_new) {
      const json image = {{"name", path}, {"uri", PercentEncode(path)}};
      known->second = Add("textures", {{"source", Add("images", image)}});
    }
    json info = {{"index", known->second}};
    if (aiUVTransform uv; material.Get(AI_MATKEY_UVTRANSFORM(type, 0), uv) == aiReturn_SUCCESS) {
      info["extensions"]["KHR_texture_transform"] = {
          {"scale", {uv.mScaling.x, uv.mScaling.y}},
          {"offset", {uv.mTranslation.x, 1 - uv.mScaling.y - uv.mTranslation.y}}};
    }
    return info;
  }

  json MaterialJson(const aiMaterial& material, bool under_colors) {
    aiString name;
    aiColor3D color(0.7F);
    aiColor3D glow(0);
    float opacity = 1;
    material.Get(AI_MATKEY_NAME, name);
    material.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    material.Get(AI_MATKEY_COLOR_EMISSIVE, glow);
    material.Get(AI_MATKEY_OPACITY, opacity);
    const std::string mask = PathOf(material, aiTextureType_OPACITY);
    if (!(opacity * 255 >= 1) && mask.empty()) {
      Warn("invisible_material",
           fmt::format("The material \"{}\" would be invisible, and is drawn opaque.",
                       name.C_Str()));
    }
    if (!(opacity * 255 >= 1)) opacity = 1;
    if (!mask.empty() && mask != PathOf(material, aiTextureType_DIFFUSE)) {
      Warn("skipped_map", fmt::format("The opacity map \"{}\" is left out: put opacity in the "
                                      "colour texture's alpha.",
                                      mask));
    }
    const json texture = TextureInfo(material, aiTextureType_DIFFUSE);
    const json glow_texture = TextureInfo(material, aiTextureType_EMISSIVE);
    if (under_colors || !texture.is_null()) color = aiColor3D(1);
    if (!glow_texture.is_null()) glow = aiColor3D(1);
    json extensions = json::object();
    // Assimp's name for the material that it gives faces without one.
    if (name == aiString("%%%DEFAULT")) extensions["RASTERD_colorless"] = json::object();
    return {{"name", name.C_Str()},
            {"extensions", extensions},
            {"doubleSided", true},
            {"alphaMode", opacity < 1 || !mask.empty() ? "BLEND" : "OPAQUE"},
            {"normalTexture", TextureInfo(material, aiTextureType_NORMALS)},
            {"emissiveTexture", glow_texture},
            {"emissiveFactor", {Linear(glow.r), Linear(glow.g), Linear(glow.b)}},
            {"pbrMetallicRoughness",
             {{"baseColorFactor", {Linear(color.r), Linear(color.g), Linear(color.b), opacity}},
              {"baseColorTexture", texture},
              {"metallicFactor", 0},
              {"roughnessFactor", 0.5}}}};
  }

  const aiScene& scene_;
  json root_;
  std::string binary_;
  size_t faces_ = 0;
  std::map<std::pair<unsigned, bool>, size_t> materials_;
  std::map<std::string, size_t> textures_;
};

}  // namespace

std::string ToGlb(const aiScene& scene) { return Writer(scene).Write(); }

}  // namespace rasterd
