#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "../mesh_helpers.h"
#include "core/scene/pose.h"

namespace rasterd {

// Writes the text of an FBX scene. The functions that add an object return its id.
class FbxScene {
 public:
  int Add(std::string_view kind, std::string_view subkind, const std::string& body,
          std::string_view name = "a");
  // Links `source` to `destination`, or to its property, and returns `source`.
  int Link(int source, int destination, std::string_view property = "");

  int Node(const std::string& properties = "", int parent = 0, std::string_view name = "a");
  // The triangle (1,0,0), (0,1,0), (0,0,1), with more records.
  int Triangle(int node, const std::string& more = "");
  int Material(int node, const std::string& properties);
  int Texture(std::string_view file, const std::string& properties = "");
  // A curve with keys at these seconds, in a take of this name.
  void Animate(int object, std::string_view property, std::string_view component,
               const std::vector<double>& seconds, std::string_view values,
               const std::string& more = "");
  // Later curves go into a new layer.
  void AddLayer(const std::string& properties);

  [[nodiscard]] std::string Text() const;
  // Checks that the binary forms give the same model as the text.
  [[nodiscard]] Model Import(const FileContents& others = {}) const;

  std::string header;  // records before the objects

 private:
  std::string objects_;
  std::string links_;
  int last_id_ = 0;
  int stack_ = 0;
  int layer_ = 0;
};

std::string FbxProperty(std::string_view name, std::string_view values);
std::string FbxProperties(const std::string& properties);
std::string FbxArray(std::string_view name, std::string_view numbers);

// The same records in a binary file of this version. Arrays are deflated from version 7500.
std::string BinaryFbx(const std::string& text, uint32_t version);

// The corners of all primitives in the world.
std::vector<Vec3> PosedCorners(const Model& model, const PoseOptions& options = {});

MATCHER_P3(IsAt, x, y, z, "") {
  *result_listener << arg.x << ", " << arg.y << ", " << arg.z;
  return Length(arg - Vec3{1.0 * x, 1.0 * y, 1.0 * z}) < 1e-5;
}

}  // namespace rasterd
