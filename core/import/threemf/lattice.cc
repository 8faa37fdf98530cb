#include "core/import/threemf/lattice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/surface.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

float RadiusOr(float radius, float fallback) { return std::isnan(radius) ? fallback : radius; }

bool IsRadius(float radius) { return radius >= 0 && std::isfinite(radius); }

class Reader {
 public:
  Reader(const ModelPart& part, pugi::xml_node element, const Buffer<Vec3f>& vertices)
      : part_(part), element_(element), vertices_(vertices), joint_of_(vertices.size(), kNoId) {}

  Lattice Run(TriangleProperties fallback, Warnings& warnings) {
    const uint32_t group = ParseId(Attribute(element_, "pid"));
    const uint32_t entry = ParseId(Attribute(element_, "pindex"));
    if (group != kNoId) fallback.group = group;
    if (entry != kNoId) fallback.entries[0] = entry;
    lattice_.fallback = fallback;
    // A ball as large as a cap yields to it.
    ReadBalls();
    ReadBeams();
    if (skipped_ > 0) {
      const char* plural = skipped_ == 1 ? "" : "s";
      warnings.Add({"skipped_beams",
                    fmt::format("{}: The lattice of object {} is drawn without {} beam{} or ball{} "
                                "whose vertex or radius is missing or not valid.",
                                part_.path, ParseId(Attribute(element_.parent().parent(), "id")),
                                skipped_, plural, plural)});
    }
    return std::move(lattice_);
  }

 private:
  [[nodiscard]] float Radius(std::string_view name) const {
    return static_cast<float>(NumberOf(element_, name).value_or(kNoRadius));
  }

  [[nodiscard]] bool IsVertex(uint32_t vertex) const {
    return vertex < vertices_.size() && IsFinite(vertices_[vertex]);
  }

  Lattice::Look LookOf(const MeshList& list, size_t index) {
    const TriangleProperties& own =
        list.properties.empty() ? kNoProperties : list.properties[index];
    lattice_.has_own_looks |= !list.properties.empty();
    const uint32_t first = own.entries[0] != kNoId ? own.entries[0] : lattice_.fallback.entries[0];
    return {own.group != kNoId ? own.group : lattice_.fallback.group,
            {first, own.entries[1] != kNoId ? own.entries[1] : first}};
  }

  // Of equal ones, the last gives the look.
  void AddJoint(uint32_t vertex, float radius, uint32_t group, uint32_t entry) {
    if (!(radius > 0)) return;
    const Lattice::Joint joint = {vertex, radius, {group, {entry, entry}}};
    if (joint_of_[vertex] == kNoId) {
      joint_of_[vertex] = static_cast<uint32_t>(lattice_.joints.size());
      lattice_.joints.push_back(joint);
    } else if (radius >= lattice_.joints[joint_of_[vertex]].radius) {
      lattice_.joints[joint_of_[vertex]] = joint;
    }
  }

  void ReadBalls() {
    const std::string_view mode = Attribute(element_, "ballmode");
    if (mode != "all" && mode != "mixed") return;
    const float usual = Radius("ballradius");
    const MeshList& list = part_.ListOf(element_, "balls");
    ForEachIndex(list.beams.size(), [&](size_t i) {
      const uint32_t vertex = list.beams[i].vertices[0];
      const float radius = RadiusOr(list.beams[i].radii[0], usual);
      const Lattice::Look look = LookOf(list, i);
      if (IsVertex(vertex) && IsRadius(radius)) {
        AddJoint(vertex, radius, look.group, look.entries[0]);
      } else {
        ++skipped_;
      }
    });
    if (mode == "all" && IsRadius(usual)) radius_at_every_end_ = usual;
    listed_balls_ = lattice_.joints.size();
  }

  void ReadBeams() {
    const float usual_radius = Radius("radius");
    const Cap usual_cap = ParseCap(Attribute(element_, "cap")).value_or(Cap::kSphere);
    const double shortest = NumberOf(element_, "minlength").value_or(0);
    const MeshList& list = part_.ListOf(element_, "beams");
    lattice_.struts.reserve(list.beams.size());
    ForEachIndex(list.beams.size(), [&](size_t i) {
      Beam beam = list.beams[i];
      beam.radii[0] = RadiusOr(beam.radii[0], usual_radius);
      beam.radii[1] = RadiusOr(beam.radii[1], beam.radii[0]);
      std::ranges::replace(beam.caps, Cap::kUnstated, usual_cap);
      if (!IsVertex(beam.vertices[0]) || !IsVertex(beam.vertices[1]) ||
          !std::ranges::all_of(beam.radii, IsRadius) || std::ranges::max(beam.radii) == 0) {
        ++skipped_;
        return;
      }
      const double length =
          Length(Widen(vertices_[beam.vertices[1]]) - Widen(vertices_[beam.vertices[0]]));
      if (length > 0 && length >= shortest) AddStrut(beam, length, LookOf(list, i));
    });
  }

  void AddStrut(Beam beam, double length, const Lattice::Look& look) {
    for (size_t end = 0; end < 2; ++end) {
      const uint32_t vertex = beam.vertices[end];
      const float radius = beam.radii[end];
      if (joint_of_[vertex] >= listed_balls_) {
        AddJoint(vertex, radius_at_every_end_, lattice_.fallback.group,
                 lattice_.fallback.entries[0]);
      }
      // The other half of the ball would lie within the beam.
      if (beam.caps[end] == Cap::kHemisphere && radius <= beam.radii[1 - end] && radius <= length) {
        beam.caps[end] = Cap::kSphere;
      }
      if (beam.caps[end] == Cap::kSphere) AddJoint(vertex, radius, look.group, look.entries[end]);
    }
    lattice_.struts.push_back({beam, look});
  }

  const ModelPart& part_;
  pugi::xml_node element_;
  const Buffer<Vec3f>& vertices_;
  Buffer<uint32_t> joint_of_;  // for each vertex
  size_t listed_balls_ = 0;    // the first joints
  float radius_at_every_end_ = 0;
  size_t skipped_ = 0;
  Lattice lattice_;
};

}  // namespace

Lattice ReadLattice(const ModelPart& part, pugi::xml_node element, const Buffer<Vec3f>& vertices,
                    TriangleProperties fallback, Warnings& warnings) {
  return Reader(part, element, vertices).Run(fallback, warnings);
}

}  // namespace rasterd
