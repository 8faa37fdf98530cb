#pragma once
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "../mesh_helpers.h"
#include "core/scene/pose.h"
#include "tests/support/errors.h"

namespace rasterd {

// A file with one triangle, for a test to change.
class Gltf : public testing::Test {
 protected:
  Gltf() { Attributes()["POSITION"] = Add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  size_t AddView(const std::string& bytes) {
    root["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
    binary += bytes;
    return root["bufferViews"].size() - 1;
  }

  template <class T>
  size_t Add(const std::string& type, const std::vector<T>& values) {
    const size_t view =
        AddView({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    root["accessors"].push_back(
        {{"bufferView", view},
         {"type", type},
         {"componentType", sizeof(T) == 4 ? 5126 : 5123},
         {"count", values.size() / (type == "SCALAR" ? 1 : type[3] - '0')}});
    return root["accessors"].size() - 1;
  }

  nlohmann::json& Primitive() { return root["meshes"][0]["primitives"][0]; }
  nlohmann::json& Attributes() { return Primitive()["attributes"]; }
  Model Read(FileContents files = {}) {
    files["a b.bin"] = binary;
    return ImportText(root.dump(), files);
  }
  std::string Refusal() {
    return ErrorOf([&] { Read(); }).what();
  }
  // Where the triangle's second corner is drawn.
  Vec3 Corner(const PoseOptions& options = {}) {
    const Item item = Pose(Read(), options).items.back();
    return TransformPoint(item.transform, Widen(item.mesh->positions[1]));
  }

  nlohmann::json root =
      nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "a%20b.bin"}],
                              "nodes": [{"mesh": 0}]})");
  std::string binary;
};

}  // namespace rasterd
