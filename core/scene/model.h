#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/math/matrix.h"
#include "core/mesh/mesh.h"
#include "core/scene/animation.h"
#include "core/scene/deform.h"
#include "core/scene/light.h"
#include "core/scene/material.h"
#include "core/scene/placement.h"

namespace rasterd {

struct FaceMarks;

// The material that a part takes in one of its model's variants.
struct VariantMaterial {
  size_t variant = 0;
  std::shared_ptr<const Material> material;
};

// A mesh with its material. Those two pointers are never null, and the others may be.
struct Part {
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Material> material;
  std::shared_ptr<const Deformation> deformation;
  std::shared_ptr<const std::vector<VariantMaterial>> variants;
  std::shared_ptr<const FaceMarks> marks;  // not a reader's to set
};

// How a node takes the scale steps of its parent's placement. They move its origin in any case.
enum class ScaleInheritance : uint8_t {
  kWithMatrix,    // along the parent's axes, which shears a child that is turned
  kAlongOwnAxes,  // as factors of its own scale
  kNotOfParent,   // only what the parent itself inherited
};

// A place in a model's tree. Instances are nodes whose parts share their meshes.
struct Node {
  static constexpr int32_t kRoot = -1;
  static constexpr uint32_t kNoPlate = 0;

  int32_t parent = kRoot;  // an earlier node
  Mat4 transform;          // to the parent
  std::vector<Part> parts;
  // The same as `transform`, for a node that is animated or whose scale is inherited apart.
  std::optional<NodePlacement> placement;
  ScaleInheritance scale_inheritance = ScaleInheritance::kWithMatrix;
  bool visible = true;  // of its parts and lights
  bool hidden_with_parent = true;
  uint32_t plate = kNoPlate;  // of a slicer project, from 1: the one that its parts lie on
  std::vector<double> morph_weights;
  std::optional<size_t> skin;
  // If there are any, the parts are drawn once at each of these, inside the node.
  std::vector<Mat4> instances;
};

struct Joint {
  int32_t node = 0;
  Mat4 inverse_bind;  // from the mesh to the joint
};

// The joints that a mesh's influences count.
using Skin = std::vector<Joint>;

// Looks along its own -Z, with +Y up.
struct ModelCamera {
  std::string name;
  int32_t node = Node::kRoot;
  bool orthographic = false;
  double fov_degrees = 45;        // vertical, of a perspective camera
  double height = 1;              // of an orthographic camera's whole view
  std::optional<int32_t> target;  // a node that it looks at instead, with the model's up as its own
};

struct ModelLight {
  int32_t node = Node::kRoot;
  Light light;  // in the node's space
};

// What a reader makes of a file; immutable from then on. Pose turns it into items to draw.
struct Model {
  std::string format;  // "obj", "stl", ...
  Vec3 up = {0, 1, 0};
  bool faces_back = false;       // its front is opposite to the one that goes with `up`
  std::string unit;              // as the file names it; empty if it does not
  std::optional<double> meters;  // that unit's length
  std::vector<Node> nodes;
  std::vector<Skin> skins;
  std::vector<Animation> animations;
  std::vector<std::string> variants;
  uint32_t plate_count = 0;  // of a slicer project, with the empty ones
  std::vector<ModelCamera> cameras;
  std::vector<ModelLight> lights;
  Warnings warnings;
};

// The materials that the parts use in any variant, each once, in the order of first use.
std::vector<std::shared_ptr<const Material>> MaterialsOf(const Model& model);
// Likewise the images that those materials use.
std::vector<std::shared_ptr<const EncodedImage>> ImagesOf(const Model& model);

}  // namespace rasterd
