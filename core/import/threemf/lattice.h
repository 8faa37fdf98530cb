#pragma once
#include <array>
#include <pugixml.hpp>

#include "core/import/threemf/part.h"

namespace rasterd {

// A beam lattice with every default filled in, and nothing in it that cannot be drawn.
struct Lattice {
  struct Look {
    uint32_t group;  // kNoId if it has no properties
    std::array<uint32_t, 2> entries;
  };
  struct Strut {
    Beam beam;
    Look look;
  };
  // One for each vertex that has a ball or a round cap: the largest, which holds the others.
  struct Joint {
    uint32_t vertex;
    float radius;
    Look look;
  };

  // A cap that is kSphere lies within a joint.
  Buffer<Strut> struts;
  Buffer<Joint> joints;
  bool has_own_looks = false;     // else all have `fallback`
  TriangleProperties fallback{};  // the lattice's own, or else its object's
};

// `element` is a <beamlattice>, whose beams join `vertices`. `fallback` is its object's look.
Lattice ReadLattice(const ModelPart& part, pugi::xml_node element, const Buffer<Vec3f>& vertices,
                    TriangleProperties fallback, Warnings& warnings);

}  // namespace rasterd
