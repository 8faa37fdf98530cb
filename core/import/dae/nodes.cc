#include "core/import/dae/nodes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/import/dae/numbers.h"
#include "core/import/dae/transforms.h"
#include "core/import/limits.h"
#include "core/math/portable.h"

namespace rasterd::dae {
namespace {

// A file gives any two of the width, the height and their ratio, or only one of the first two.
ModelCamera ReadCamera(const Document& document, Element camera) {
  const Element optics = Descend(camera, {"optics", "technique_common"});
  const Element flat = Child(optics, "orthographic");
  const Element lens = flat ? flat : Child(optics, "perspective");
  const auto positive = [&](std::string_view name) {
    const std::optional<double> number = NumberIn(Child(lens, name));
    return number > 0 ? number : std::nullopt;
  };
  double aspect = positive("aspect_ratio").value_or(1);
  // What Blender calls the width is the longer side.
  if (document.WrittenBy() == Exporter::kBlender) aspect = std::max(aspect, 1.0);
  ModelCamera made = {.name = std::string(LabelOf(camera)), .orthographic = !flat.empty()};
  double degrees = positive("yfov").value_or(0);
  if (const std::optional<double> across = positive("xfov");
      degrees == 0 && across < 180 && across) {
    degrees = 2 * Atan2Degrees(TanDegrees(*across / 2), aspect);
  }
  if (degrees > 0 && degrees < 180) made.fov_degrees = degrees;
  // A magnification is half of the view.
  const double height = 2 * positive("ymag").value_or(positive("xmag").value_or(0) / aspect);
  if (height > 0 && std::isfinite(height)) made.height = height;
  return made;
}

class NodeReader {
 public:
  NodeReader(const Document& document, Model& model) : document_(document), model_(model) {}

  NodeTree Read(Element scene) {
    const uint64_t count = Count(scene, 0);
    model_.nodes.reserve(count);
    Place(scene, Node::kRoot, 0);
    return std::move(tree_);
  }

 private:
  [[nodiscard]] Element TargetOf(Element instance) const {
    return document_.Find("node", Attribute(instance, "url"));
  }

  // The nodes and instances that this one unfolds to, so that too many are refused before any is
  // made.
  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited
  uint64_t Count(Element element, size_t depth) {
    CheckLimit(depth, kModelNesting);
    uint64_t count = 1;
    for (const Element child : element) {
      ThrowIfStopped();
      const std::string_view kind = KindOf(child);
      if (kind == "node") {
        count += Count(child, depth + 1);
      } else if (kind == "instance_geometry" || kind == "instance_controller" ||
                 kind == "instance_camera") {
        ++count;
      } else if (const Element target = kind == "instance_node" ? TargetOf(child) : Element()) {
        const auto [known, is_new] = counts_.try_emplace(target);
        if (is_new) known->second = Count(target, depth + 1);
        if (!known->second) throw document_.Fault(target, "holds an instance of itself.");
        count += *known->second;
      }
      CheckLimit(count, kModelInstances);
    }
    return count;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited
  void Place(Element element, int32_t parent, size_t depth) {
    CheckLimit(depth, kModelNesting);
    const auto index = static_cast<int32_t>(model_.nodes.size());
    Node& node = model_.nodes.emplace_back();
    node.parent = parent;
    node.transform = ReadTransforms(document_, element, model_.warnings).placement.Matrix();
    node.visible = NumberIn(Extension(element, "visibility")).value_or(1) > 0;
    tree_.elements.push_back(element);
    tree_.ends.emplace_back();
    for (const Element child : element) {
      document_.Spend(16);
      const std::string_view kind = KindOf(child);
      if (kind == "instance_geometry" || kind == "instance_controller") {
        tree_.instances.push_back({child, index});
      } else if (kind == "instance_camera") {
        AddCamera(child, index);
      }
    }
    for (const Element child : element) {
      if (KindOf(child) == "node") Place(child, index, depth + 1);
      if (KindOf(child) != "instance_node") continue;
      if (const Element target = TargetOf(child)) {
        Place(target, index, depth + 1);
      } else {
        model_.warnings.Add(Document::Missing("skipped_geometry", child, Attribute(child, "url")));
      }
    }
    tree_.ends[index] = static_cast<int32_t>(model_.nodes.size());
  }

  void AddCamera(Element instance, int32_t node) {
    const std::string_view url = Attribute(instance, "url");
    const Element element = document_.Find("camera", url);
    if (!element) return model_.warnings.Add(Document::Missing("skipped_camera", instance, url));
    ModelCamera camera = ReadCamera(document_, element);
    // Users know a camera by its node's name. Exporters make up the other.
    if (const std::string_view name = Attribute(instance.parent(), "name"); !name.empty()) {
      camera.name = name;
    }
    camera.node = node;
    model_.cameras.push_back(std::move(camera));
  }

  const Document& document_;
  Model& model_;
  NodeTree tree_;
  std::map<Element, std::optional<uint64_t>> counts_;  // nothing while it is being counted
};

}  // namespace

NodeTree ReadNodes(const Document& document, Model& model) {
  const Element chosen = Descend(document.Root(), {"scene", "instance_visual_scene"});
  Element scene = document.Find("visual_scene", Attribute(chosen, "url"));
  if (!scene) {
    const std::vector<Element> scenes = document.Library("library_visual_scenes", "visual_scene");
    if (!scenes.empty()) scene = scenes[0];
  }
  NodeTree tree = NodeReader(document, model).Read(scene);
  if (scene) return tree;
  for (const Element geometry : document.Library("library_geometries", "geometry")) {
    tree.instances.push_back({geometry, 0});
  }
  model.warnings.Add({"no_scene",
                      "The file has no visual scene, so any meshes are drawn where "
                      "they were modelled."});
  return tree;
}

}  // namespace rasterd::dae
