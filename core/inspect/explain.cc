#include "core/inspect/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "core/base/error.h"
#include "core/frame/passes/centres.h"
#include "core/inspect/stages/fates.h"
#include "core/inspect/stages/surface_values.h"
#include "core/raster/edge.h"
#include "core/raster/stop_points.h"
#include "core/raster/stroke.h"
#include "core/shade/interpolate.h"

namespace rasterd {
namespace {

Outcome OutcomeOf(Fate dropped) {
  if (dropped == Fate::kClipped) return Outcome::kClip;
  return dropped == Fate::kCulled ? Outcome::kCull : Outcome::kNoSample;
}

void KeepFurther(const PointTest& other, PointTest& kept) {
  if (other.outcome > kept.outcome) kept = other;
}

// The pieces of a cut triangle are one triangle to the user.
void AddPiece(TracedPrimitive piece, TracedPrimitive& whole) {
  if (piece.centre.outcome > whole.centre.outcome) std::swap(piece, whole);
  whole.outcome = std::max(whole.outcome, piece.outcome);
  for (size_t i = 0; i < whole.samples.size(); ++i) KeepFurther(piece.samples[i], whole.samples[i]);
}

class Tracer {
 public:
  Tracer(const CameraSpace& space, const Bins& bins, int x, int y)
      : space_(space), pass_(space.shading), x_(x), y_(y) {
    Tile& tile = worker_.tile;
    tile.Load(pass_.viewport, bins, pass_.viewport.TileAt(x, y));
    listed_ = tile.primitives;
    bins.Collect(List::kDropped, tile.index, listed_);
    for (Slot slot = 1; slot < std::ssize(listed_); ++slot) {
      ThrowIfStoppedAt(slot);
      if (Touches(*listed_[slot])) pieces_.push_back({slot, Describe(*listed_[slot])});
    }
  }

  std::vector<TracedSample> TraceSamples() {
    Tile& tile = worker_.tile;
    DrawOpaque(tile);
    worker_.layers.Draw(pass_, Blending::kKeep, tile, worker_.scratch);
    std::vector<TracedSample> samples;
    for (int sample = 0; sample < tile.layout->count; ++sample) {
      const Slot slot = tile.slots[Stored(sample)];
      samples.push_back({tile.layout->points[sample], slot == kEmptySlot ? 0 : listed_[slot]->id});
      for (Piece& piece : pieces_) {
        piece.traced.samples.push_back(Test(piece.slot, sample, Blending::kKeep));
      }
    }
    return samples;
  }

  // The last step: it adds the dropped triangles to the tile.
  std::optional<VisibleSurface> TraceCentre() {
    DrawCentres(space_, worker_);
    for (Piece& piece : pieces_) piece.traced.centre = Test(piece.slot, 0, Blending::kAsMask);
    worker_.tile.primitives = listed_;
    std::optional<VisibleSurface> visible;
    for (Piece& piece : pieces_) {
      ThrowIfStopped();
      if (piece.traced.centre.outcome <= Outcome::kFillRule) continue;
      const Run run = SetUpCentre(piece.slot);
      Lanes3 position;
      Interpolate(worker_.scratch.planes.Of(Varying::kPosition), run, position);
      if (std::isfinite(position.z[0])) piece.traced.depth = position.z[0] * space_.depth_sign;
      if (piece.traced.centre.outcome == Outcome::kVisible) visible = SurfaceAt(run);
    }
    return visible;
  }

  std::vector<TracedPrimitive> TakePrimitives() {
    std::map<uint32_t, TracedPrimitive> by_id;
    for (Piece& piece : pieces_) {
      ThrowIfStopped();
      TracedPrimitive& traced = piece.traced;
      traced.outcome = traced.centre.outcome;
      for (const PointTest& test : traced.samples) {
        traced.outcome = std::max(traced.outcome, std::min(test.outcome, Outcome::kPartlyVisible));
      }
      const Fate fate = listed_[piece.slot]->tags.fate;
      if (fate != Fate::kKept) traced.outcome = OutcomeOf(fate);
      // Of a line or a point, only the box is known to touch the pixel.
      if (traced.shape != Topology::kTriangles && traced.outcome == Outcome::kCoverage) continue;
      const auto [entry, is_new] = by_id.try_emplace(traced.id, traced);
      if (!is_new) AddPiece(traced, entry->second);
    }
    std::vector<TracedPrimitive> primitives;
    primitives.reserve(by_id.size());
    for (auto& entry : by_id) primitives.push_back(std::move(entry.second));
    return primitives;
  }

 private:
  struct Piece {
    Slot slot;  // in listed_
    TracedPrimitive traced;
  };

  // Whether some of a triangle's area lies in the pixel's square; for other shapes, of their box.
  [[nodiscard]] bool Touches(const Primitive& primitive) const {
    if (primitive.tags.fate == Fate::kNoSample &&
        PixelOfSpeck(pass_.viewport, primitive).Contains(x_, y_)) {
      return true;
    }
    const Box square = {x_ * kSubpixels, y_ * kSubpixels, (x_ + 1) * kSubpixels,
                        (y_ + 1) * kSubpixels};
    const Box box = IsStroke(primitive) ? BoxOfStroke(primitive) : BoxOf(primitive.corners);
    if (box.right <= square.left || box.left >= square.right || box.bottom <= square.top ||
        box.top >= square.bottom) {
      return false;
    }
    if (primitive.Shape() != Topology::kTriangles) return true;
    return std::ranges::all_of(EdgesOf(primitive, FillRule::kInclusive), [&](const Edge& edge) {
      return edge.At(edge.a > 0 ? square.right : square.left,
                     edge.b > 0 ? square.bottom : square.top) > 0;
    });
  }

  [[nodiscard]] TracedPrimitive Describe(const Primitive& primitive) const {
    TracedPrimitive traced{primitive.id, pass_.list.items[primitive.item].object_id,
                           primitive.Shape(), WasClipped(primitive)};
    for (int k = 0; k < 3; ++k) {
      traced.corners[k] = {static_cast<double>(primitive.corners[k].X()) / kSubpixels,
                           static_cast<double>(primitive.corners[k].y) / kSubpixels};
    }
    return traced;
  }

  // Where the tile stores one of the pixel's samples.
  [[nodiscard]] int Stored(int sample) const {
    const Tile& tile = worker_.tile;
    return tile.layout->SampleOf(tile.layout->PixelAt(x_ - tile.pixels.left, y_ - tile.pixels.top),
                                 sample);
  }

  // The depth that the rasterizer gives the primitive at a sample, if it covers it.
  [[nodiscard]] std::optional<float> CoveredDepth(Slot slot, int stored) const {
    std::optional<float> depth;
    if (listed_[slot]->tags.fate == Fate::kNoSample) return depth;
    FindCoverage(worker_.tile, worker_.tile.pixels, {&listed_[slot], 1},
                 [&](std::span<const CoveredBlock> blocks) {
                   const int lane = stored % kBlockSamples;
                   for (const CoveredBlock& block : blocks) {
                     if (block.block != stored / kBlockSamples || (block.samples >> lane & 1) == 0)
                       continue;
                     depth = block.depths[lane];
                   }
                 });
    return depth;
  }

  // After the tile was drawn with `blending`.
  [[nodiscard]] PointTest Test(Slot slot, int sample, Blending blending) const {
    ThrowIfStopped();
    const Primitive& primitive = *listed_[slot];
    PointTest test;
    if (primitive.Shape() == Topology::kTriangles) {
      const SamplePoint point = worker_.tile.layout->points[sample];
      const std::array<Edge, 3> edges = EdgesOf(primitive, pass_.viewport.pipeline.fill_rule);
      for (int k = 0; k < 3; ++k) {
        test.edges[k] = edges[k].At(x_ * kSubpixels + point.x * kSixteenths,
                                    y_ * kSubpixels + point.y * kSixteenths);
      }
      if (std::ranges::min(test.edges) == 0) test.outcome = Outcome::kFillRule;
    }
    if (const std::optional<float> depth = CoveredDepth(slot, Stored(sample))) {
      if (std::isfinite(*depth)) test.z = 1.0 + *depth;
      test.outcome = AfterCoverage(slot, *depth, Stored(sample), blending);
    }
    return test;
  }

  [[nodiscard]] Outcome AfterCoverage(Slot slot, float depth, int stored, Blending blending) const {
    const Tile& tile = worker_.tile;
    const Primitive& primitive = *listed_[slot];
    if (primitive.tags.fate != Fate::kKept) return OutcomeOf(primitive.tags.fate);
    if (tile.slots[stored] == slot) return Outcome::kVisible;
    if (depth >= kFarDepth) return Outcome::kClip;
    if (slot < tile.first_layered ||
        !IsInFront(DecalRule(pass_.list, pass_.viewport), tile, slot, depth, stored)) {
      return pass_.viewport.pipeline.depth_test ? Outcome::kDepthTest : Outcome::kOverwritten;
    }
    const bool masked = pass_.list.items[primitive.item].material->alpha_mode == AlphaMode::kMask;
    return masked || blending == Blending::kAsMask ? Outcome::kAlphaTest : Outcome::kBlended;
  }

  // Sets up the primitive's planes, and returns a run that holds the pixel's centre.
  Run SetUpCentre(Slot slot) {
    const Tile& tile = worker_.tile;
    VaryingChoice varyings = kSurfaceVaryings;
    varyings.extra |= Only(Varying::kPosition) | Only(Varying::kNormal);
    worker_.scratch.planes.SetUp(pass_, tile, {&slot, 1}, varyings);
    Run run;
    run.count = 1;
    run.slots.fill(slot);
    run.x.fill(static_cast<float>(x_ - tile.pixels.left - kTileOrigin) + 0.5F);
    run.y.fill(static_cast<float>(y_ - tile.pixels.top - kTileOrigin) + 0.5F);
    return run;
  }

  [[nodiscard]] VisibleSurface SurfaceAt(const Run& run) const {
    const Planes& planes = worker_.scratch.planes;
    const SurfaceValues values =
        FindSurfaceValues({pass_, worker_.tile, planes, *planes.Surfaces()[0], run});
    Lanes3 normals;
    InterpolateDirection(planes.Of(Varying::kNormal), run, normals);
    const Vec3f normal = {normals.x[0], normals.y[0], normals.z[0]};
    return {values.barycentric, values.uv,
            values.mip == kNoMipLevel ? std::nullopt : std::optional(values.mip), values.albedo,
            IsFinite(normal) ? normal : Vec3f{}};
  }

  TileWorker worker_;
  const CameraSpace& space_;
  const ShadeFrame& pass_;
  const int x_, y_;
  Buffer<const Primitive*> listed_;  // the tile's primitives by slot, and then the dropped ones
  std::vector<Piece> pieces_;
};

}  // namespace

void CheckPixel(const View& view, int x, int y) {
  if (Box{0, 0, view.width - 1, view.height - 1}.Contains(x, y)) return;
  throw Error(
      ErrorKind::kInvalid, "pixel_outside_image",
      fmt::format("Pixel ({}, {}) is outside the {}x{} image. Use x from 0 to {} and y from "
                  "0 to {}, counted from the top left.",
                  x, y, view.width, view.height, view.width - 1, view.height - 1));
}

Explanation ExplainPixel(const Subject& subject, const View& view, int x, int y,
                         Geometry& geometry) {
  const Viewport viewport(view, subject.pipeline);
  const CameraSpace space(subject, view, viewport);
  const Bins& bins =
      geometry.Run(subject.drawables.list, viewport,
                   {.pixel_centres = true, .keep_dropped = true, .keep_hidden = true});
  const auto tracer = std::make_unique<Tracer>(space, bins, x, y);
  Explanation explanation;
  explanation.samples = tracer->TraceSamples();
  explanation.visible = tracer->TraceCentre();
  explanation.primitives = tracer->TakePrimitives();
  return explanation;
}

}  // namespace rasterd
