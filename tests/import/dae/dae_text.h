#pragma once
#include <fmt/core.h>

#include <string>

#include "../mesh_helpers.h"
#include "core/scene/pose.h"

// Pieces of COLLADA files.
namespace rasterd::dae_text {

inline std::string Source(const std::string& id, const std::string& numbers, int width) {
  std::string params;
  for (int i = 0; i < width; ++i) params += R"(<param name="P" type="float"/>)";
  return fmt::format(R"(<source id="{0}"><float_array id="{0}-array">{1}</float_array>
<technique_common><accessor source="#{0}-array" stride="{2}">{3}</accessor></technique_common>
</source>)",
                     id, numbers, width, params);
}

inline std::string Names(const std::string& id, const std::string& names,
                         const std::string& array = "Name_array") {
  return fmt::format(R"(<source id="{0}"><{2}>{1}</{2}></source>)", id, names, array);
}

inline std::string Input(const std::string& semantic, const std::string& source, int offset = 0,
                         int set = 0) {
  return fmt::format(R"(<input semantic="{}" source="#{}" offset="{}" set="{}"/>)", semantic,
                     source, offset, set);
}

// Its VERTEX input comes first.
inline std::string Primitive(const std::string& kind, const std::string& content) {
  return fmt::format(R"(<{0} material="s">{1}{2}</{0}>)", kind, Input("VERTEX", "v"), content);
}

inline constexpr const char* kSquare = "0 0 0  1 0 0  1 1 0  0 1 0";

// All geometries have the same ids inside, as some exporters write them.
inline std::string Geometry(const std::string& content = Primitive("trifans", "<p>0 1 2 3</p>"),
                            const std::string& points = kSquare, const std::string& id = "g") {
  return fmt::format(R"(<library_geometries><geometry id="{}"><mesh>{}<vertices id="v">{}</vertices>
{}</mesh></geometry></library_geometries>)",
                     id, Source("p", points, 3), Input("POSITION", "p"), content);
}

inline std::string Effect(const std::string& shader, const std::string& id = "m",
                          const std::string& parameters = "") {
  return fmt::format(R"(<library_effects><effect id="{0}"><profile_COMMON>{2}<technique>{1}
</technique></profile_COMMON></effect></library_effects><library_materials><material id="{0}">
<instance_effect url="#{0}"/></material></library_materials>)",
                     id, shader, parameters);
}

inline std::string Bound(const std::string& material = "m", const std::string& inputs = "") {
  return fmt::format(R"(<instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="s" target="#{}">{}</instance_material></technique_common>
</bind_material></instance_geometry>)",
                     material, inputs);
}

inline const std::string kInstance = R"(<instance_geometry url="#g"/>)";

// `content` goes into the node "n".
inline std::string File(const std::string& libraries, const std::string& content = kInstance) {
  return fmt::format(R"(<?xml version="1.0"?>
<COLLADA version="1.4.1">{}<library_visual_scenes><visual_scene id="w"><node id="n">{}</node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>)",
                     libraries, content);
}

inline std::string Tool(const std::string& name) {
  return "<asset><contributor><authoring_tool>" + name + "</authoring_tool></contributor></asset>";
}

inline Bounds PosedBounds(const Model& model, const PoseOptions& options) {
  Bounds bounds;
  for (const Item& item : Pose(model, options).items) {
    for (const Vec3f p : item.mesh->positions) bounds.Add(TransformPoint(item.transform, Widen(p)));
  }
  return bounds;
}

MATCHER_P3(IsNear, x, y, z, "") {
  *result_listener << arg.x << " " << arg.y << " " << arg.z;
  return Length(arg - Vec3{1.0 * x, 1.0 * y, 1.0 * z}) < 1e-3;
}

}  // namespace rasterd::dae_text
