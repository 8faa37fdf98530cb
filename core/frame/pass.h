#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <typeindex>
#include <variant>
#include <vector>

#include "core/frame/frame.h"
#include "core/frame/tile_workers.h"
#include "core/raster/geometry.h"
#include "core/shade/shade_frame.h"

// A frame is a list of passes. Each names what it reads and writes, so the outputs that are asked
// for pick the passes that run.
namespace rasterd {

// What all the frames of one renderer share. The scene must outlive it.
struct Subject {
  Subject(const Scene& drawn_scene, const Pipeline& drawn_pipeline)
      : scene(drawn_scene), pipeline(drawn_pipeline), drawables(scene.items, pipeline) {}

  const Scene& scene;
  Pipeline pipeline;
  Drawables drawables;
};

struct LensWorkspace;

// The memory that is kept from frame to frame. Any pass may draw with `geometry` and `tiles`, until
// the Bins of the frame itself have been written.
struct Workspace {
  Geometry geometry;
  TileWorkers tiles;
  Frame frame;
  std::shared_ptr<LensWorkspace> lens;  // once a view has had one
};

// Something that passes hand on: an image of the frame, or a type. That is mostly the type of one
// of Drawing::values; an empty one only names a state, such as what the tile holds.
using Resource = std::variant<Channel, std::type_index>;

template <class T>
Resource ResourceOf() {
  return std::type_index(typeid(T));
}

struct Pass;

struct Plan {
  [[nodiscard]] bool Needs(const Resource& resource) const { return needed.contains(resource); }

  std::vector<const Pass*> passes;
  std::set<Resource> needed;  // asked for, or read by one of the passes
  Channels images;            // those of them that one of the passes writes
};

// One view, while its passes run.
struct Drawing {
  const Subject& subject;
  const Plan& plan;
  const View& view;
  const Viewport viewport;
  Geometry& geometry;
  TileWorkers& tiles;
  Frame& frame;
  Values values;
};

// A tile that has a primitive, on its way through the passes that share one visit.
struct TileVisit {
  TileWorker& worker;
  // Whether its samples already hold the nearest surface at each pixel's centre.
  bool holds_centres = false;
  // Whether any surface is seen, once a pass has looked.
  std::optional<bool> shows_anything;

  void NoteSeen(bool any) { shows_anything = any || shows_anything.value_or(false); }
};

// Both run on several threads at once.
struct TileSteps {
  std::function<void(TileVisit& visit)> draw;
  // For pixels that no primitive reaches. Without it, they get the table's empty values.
  std::function<void(const Box& pixels)> clear;
};

struct Pass {
  // What the manifest times it as. If empty, it counts with the pass that ran before it.
  std::string_view stage;
  // Reading what no pass writes is no fault: the scene does not call for it, and it is absent.
  std::vector<Resource> reads;
  // It runs if any of these is needed. Of its images, the others are empty and must be left so.
  std::vector<Resource> writes;

  // A pass has one of these three. It may keep memory for the next frame in its closure.
  std::function<void(Drawing& drawing)> run;
  // Neighbours in the plan share one visit of each tile, in order, while its samples are in cache.
  std::function<TileSteps(Drawing& drawing)> on_tiles;
  // Sees each vertex that the geometry pass transforms, in any order and on any thread.
  std::function<void(std::span<const ScreenVertex> vertices, Frame& frame)> on_vertices;
};

}  // namespace rasterd
