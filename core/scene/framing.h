#pragma once
#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/scene/camera.h"
#include "core/scene/scene.h"

// `aspect` is the image's width over its height. The cameras keep the orbit's depth range. They
// also hold `shadow`, which is points on the ground, unless they look at it from below.
namespace rasterd {

struct Angles {
  double azimuth;
  double elevation;
};

// In degrees, for an angle that an orbit leaves out.
inline constexpr Angles kThreeQuarters = {35, 22};

struct Side {
  std::string_view name;
  Angles angles;
};

inline constexpr std::array<Side, 6> kSixSides = {{{"front", {0, 0}},
                                                   {"back", {180, 0}},
                                                   {"left", {-90, 0}},
                                                   {"right", {90, 0}},
                                                   {"top", {0, 90}},
                                                   {"bottom", {0, -90}}}};

// The rotation for Scene::upright. The front is +Z, or -Y when Z is up, or else the opposite.
// `up` is not zero.
Mat4 Upright(Vec3 up, bool faces_back = false);

// The camera in whose image the scene's vertices are centred and reach the margin.
LookAtCamera FrameOrbit(const OrbitCamera& orbit, const Scene& scene, double aspect,
                        std::span<const Vec3> shadow = {});

// Calls `visit` with a scene at each moment of its motion, so that only one need be in memory.
using Moments = std::function<void(const std::function<void(const Scene&)>& visit)>;

// The same for the vertices of all the moments together. `first` decides the default angles.
LookAtCamera FrameMotion(const OrbitCamera& orbit, const Scene& first, const Moments& moments,
                         double aspect, std::span<const Vec3> shadow = {});

// Cameras at equal steps of azimuth, from the orbit's own, around the vertical through the scene's
// centre. They frame all that the scene sweeps in a whole turn, so `count` does not change them.
std::vector<LookAtCamera> FrameTurntable(const OrbitCamera& orbit, const Scene& scene,
                                         double aspect, int count,
                                         std::span<const Vec3> shadow = {});

// Cameras that are spread evenly around the scene's centre, from the top down. They frame the
// sphere that holds the scene.
std::vector<LookAtCamera> FrameSphere(const OrbitCamera& orbit, const Scene& scene, double aspect,
                                      int count, std::span<const Vec3> shadow = {});

// One camera for each of kSixSides. They share the scale at which all hold the scene.
std::vector<LookAtCamera> FrameSixSides(const OrbitCamera& orbit, const Scene& scene, double aspect,
                                        std::span<const Vec3> shadow = {});

// Moves an orthographic camera back until nothing of a scene is behind it, which would be cut off
// in plain view. For a camera that has framed only a part.
void BackOutOf(const Scene& scene, LookAtCamera& camera);

}  // namespace rasterd
