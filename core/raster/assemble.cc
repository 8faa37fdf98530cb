#include "core/raster/assemble.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/raster/clip.h"
#include "core/raster/cull.h"
#include "core/raster/line.h"
#include "core/raster/stop_points.h"
#include "core/raster/stroke.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

ScreenVertex AtPixel(const ScreenVertex& vertex, int32_t x, int32_t y) {
  return vertex.MovedTo(x * kSubpixels + kSubpixels / 2, y * kSubpixels + kSubpixels / 2);
}

class Assembler {
 public:
  Assembler(const DrawList& list, const Viewport& viewport, const GeometryOptions& options,
            const ItemRange& range, Chunk& chunk)
      : viewport_(viewport),
        options_(options),
        range_(range),
        item_(list.items[range.item]),
        mesh_(*item_.mesh),
        draw_(list.draws[range.item]),
        list_(draw_.layered ? List::kLayered : List::kOpaque),
        chunk_(chunk),
        culled_sign_(draw_.culled_sign) {}

  void AddTriangles() {
    chunk_.stats.triangles += range_.end - range_.begin;
    Survivors survivors;
    for (size_t first = range_.begin, count = 0; first < range_.end; first += count) {
      count = std::min<size_t>(kCullBatch, range_.end - first);
      if (draw_.culls_twins) count = TakeAlikeInSides(first, count);
      const CullRules rules{viewport_, culled_sign_, options_.pixel_centres, options_.keep_dropped};
      CullTriangles(rules, range_.vertices, {&mesh_.indices[3 * first], 3 * count}, survivors,
                    chunk_.stats);
      AddSurvivors(first, survivors);
    }
  }

  void AddLines() {
    chunk_.stats.lines += range_.end - range_.begin;
    const double scale = viewport_.pixel_scale;
    const double given = item_.material->line_width;
    // On a finer grid than the picture's, a line of one pixel would be too thin.
    if (const double width = (given == 0 && scale > 1 ? 1 : given) * scale; width > 0) {
      AddWideLines(SnapRadius(width / 2 * kSubpixels));
    } else {
      ForEachSegment(ScreenVertex::kOutside, [&](const Segment& segment) { AddLine(segment); });
    }
  }

  void AddPoints() {
    chunk_.stats.points += range_.end - range_.begin;
    chunk_.Reserve(range_.end - range_.begin);
    const double size = item_.material->point_size * viewport_.pixel_scale;
    size > 0 ? AddDiscs(SnapRadius(size / 2 * kSubpixels)) : AddSquares();
  }

 private:
  // What is left of a line after clipping.
  struct Segment {
    size_t number;
    const ScreenVertex& from;
    const ScreenVertex& to;
    const Polygon* cut;  // null if it is whole
  };

  // Skips the lines whose ends share one of the flags in `outside`.
  template <class Visit>
  void ForEachSegment(int32_t outside, const Visit& visit) {
    for (size_t number = range_.begin; number < range_.end; ++number) {
      ThrowIfStoppedAt(number);
      const std::array ends = {Vertex(2 * number), Vertex(2 * number + 1)};
      const int32_t any = ends[0].screen.x_and_flags | ends[1].screen.x_and_flags;
      const int32_t all = ends[0].screen.x_and_flags & ends[1].screen.x_and_flags;
      if ((any & ScreenVertex::kNonFinite) != 0 || (all & outside) != 0) continue;
      if ((any & ScreenVertex::kNeedsClip) == 0) {
        visit(Segment{number, ends[0].screen, ends[1].screen, nullptr});
      } else if (const Polygon rest = Clip(viewport_, ToClip(), ends); rest.size == 2) {
        visit(Segment{number, rest.corners[0], rest.corners[1], &rest});
      }
    }
  }

  void AddSquares() {
    const Vec3 clip_y = {ToClip()[1][0], ToClip()[1][1], ToClip()[1][2]};
    const double size_at_unit_w = mesh_.point_size * Length(clip_y) * viewport_.height / 2;
    // A few scattered points should look like points, not like the surface between them.
    const double least = std::max(1.0, std::round(viewport_.pixel_scale));
    const double largest = std::max(static_cast<int>(3 * least), viewport_.whole_side / 48);
    for (size_t number = range_.begin; number < range_.end; ++number) {
      const ScreenVertex& centre = range_.vertices[mesh_.indices[number]];
      if (centre.Has(ScreenVertex::kNeedsClip | ScreenVertex::kFar)) continue;
      const auto size = static_cast<int32_t>(
          std::max(least, std::min(largest, std::ceil(size_at_unit_w * centre.inverse_w))));
      const int32_t x = (centre.X() - (size - 1) * kSubpixels / 2) >> kSubpixelBits;
      const int32_t y = (centre.y - (size - 1) * kSubpixels / 2) >> kSubpixelBits;
      const Box pixels = Box{x, y, x + size - 1, y + size - 1}.Within(viewport_.Pixels());
      if (pixels.IsEmpty()) continue;
      Add(number, AtPixel(centre, x, y), AtPixel(centre, x + size, y),
          AtPixel(centre, x, y + size));
      chunk_.AddToTiles(list_, viewport_, pixels.Shifted(viewport_.tile_bits));
    }
  }

  [[gnu::noinline]] void AddDiscs(int32_t radius) {
    for (size_t number = range_.begin; number < range_.end; ++number) {
      ThrowIfStoppedAt(number);
      const ScreenVertex& centre = range_.vertices[mesh_.indices[number]];
      if (centre.Has(ScreenVertex::kNeedsClip | ScreenVertex::kFar)) continue;
      const StrokeCorners disc = DiscCorners(centre, radius);
      const Box tiles = TilesIn(BoxOfDisc(disc));
      if (tiles.IsEmpty()) continue;
      Add(number, disc[0], disc[1], disc[2]);
      chunk_.AddToTiles(list_, viewport_, tiles);
    }
  }

  // Those that may have a sample in a box of subpixels.
  [[nodiscard]] Box TilesIn(const Box& box) const {
    const Box pixels = viewport_.layout->PixelsIn(box).Within(viewport_.Pixels());
    return pixels.IsEmpty() ? pixels : pixels.Shifted(viewport_.tile_bits);
  }

  [[gnu::noinline]] void AddWideLines(int32_t radius) {
    // One that lies beside the picture may still reach into it.
    ForEachSegment(ScreenVertex::kNear | ScreenVertex::kFar, [&](const Segment& segment) {
      const StrokeCorners line = WideLineCorners(segment.from, segment.to, radius);
      const bool joined = ContinuesLineBefore(segment.number);
      const int32_t start_cap = joined ? 0 : stroke_flag::kStartCap;
      const auto add = [&](int32_t parts, int first_end, int last_end) {
        AddPiece(segment, line, parts | (joined && draw_.layered ? stroke_flag::kAfterJoint : 0),
                 first_end, last_end);
      };
      // Within a pixel, its values would be carried on far past its ends to reach the centre.
      if (DistanceBetween(line[0], line[1]) < kSubpixels) {
        const int nearer = line[1].depth < line[0].depth ? 1 : 0;
        add(start_cap | stroke_flag::kBody | stroke_flag::kEndCap, nearer, nearer);
        return;
      }
      if (!joined) add(start_cap, 0, 0);
      add(stroke_flag::kBody, 0, 1);
      add(stroke_flag::kEndCap, 1, 1);
    });
  }

  // If so, that one has covered the disc around this one's start.
  [[nodiscard]] bool ContinuesLineBefore(size_t number) const {
    if (number == 0) return false;
    const uint32_t* start = &mesh_.indices[2 * number];
    return mesh_.positions[start[-1]] == mesh_.positions[start[0]] &&
           IsFinite(mesh_.positions[start[-2]]) &&
           !range_.vertices[start[0]].Has(ScreenVertex::kNeedsClip);
  }

  // The piece's values run from those of one end of the segment to those of another, or the same.
  void AddPiece(const Segment& segment, const StrokeCorners& line, int32_t flags, int first_end,
                int last_end) {
    const auto corner = [&](int place, int end) {
      return line[end].MovedTo(line[place].X(), line[place].y);
    };
    StrokeCorners piece = {corner(0, first_end), corner(1, last_end), corner(2, first_end)};
    piece[2].x_and_flags |= flags | (segment.cut != nullptr ? 0 : stroke_flag::kUnclipped);
    const WideLineReach reach(piece);
    const Box tiles = TilesIn(reach.Whole());
    if (tiles.IsEmpty()) return;

    const bool has_weights = segment.cut != nullptr || first_end == last_end;
    chunk_.Reserve(2);
    Add(segment.number, piece[0], piece[1], piece[2]).tags.cut = has_weights;
    const int32_t side = kSubpixels << viewport_.tile_bits;
    for (int row = tiles.top; row <= tiles.bottom; ++row) {
      chunk_.AddToTiles(list_, viewport_, TilesIn(reach.Between(row * side, (row + 1) * side - 1)));
    }
    if (has_weights) AddWeightsOfEnds(segment, first_end, last_end);
  }

  void AddWeightsOfEnds(const Segment& segment, int first_end, int last_end) {
    constexpr std::array<Vec4f, 2> kWhole = {{{1, 0, 0, 0}, {0, 1, 0, 0}}};
    const Vec4f* ends = segment.cut != nullptr ? segment.cut->weights.data() : kWhole.data();
    AddWeights({ends[first_end], ends[last_end], ends[first_end]});
  }

  // Returns how many of these triangles are twins, or are not, as the first is. Sets their culling.
  size_t TakeAlikeInSides(size_t first, size_t most) {
    const auto is_twin = [&](size_t i) {
      return Has(item_.marks.get(), first + i, FaceMarks::kTwin);
    };
    culled_sign_ = is_twin(0) ? -draw_.front_sign : 0;
    size_t count = 1;
    while (count < most && is_twin(count) == is_twin(0)) ++count;
    return count;
  }

  [[nodiscard]] SourceVertex Vertex(size_t index) const {
    return {mesh_.positions[mesh_.indices[index]], range_.vertices[mesh_.indices[index]]};
  }

  const Mat4& ToClip() {
    if (!to_clip_) to_clip_ = viewport_.ToClip(item_.transform);
    return *to_clip_;
  }

  Primitive& Add(size_t number, const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c,
                 int64_t area, Fate fate) {
    Primitive& primitive = chunk_.Add();
    primitive.corners[0] = a;
    primitive.corners[1] = b;
    primitive.corners[2] = c;
    primitive.id = draw_.first_primitive + static_cast<uint32_t>(number) + 1;
    primitive.item = static_cast<uint32_t>(range_.item);
    primitive.area = static_cast<float>(area);
    primitive.tags = {static_cast<uint8_t>(mesh_.topology), false, fate, false};
    return primitive;
  }

  Primitive& Add(size_t number, const ScreenVertex& a, const ScreenVertex& b,
                 const ScreenVertex& c) {
    return Add(number, a, b, c, TwiceArea(a, b, c), Fate::kKept);
  }

  void AddWeights(const CornerWeights& weights) {
    chunk_.Add() = WeightRecord{weights}.AsPlaceholder();
  }

  void AddSurvivors(size_t first, const Survivors& survivors) {
    const uint32_t* indices = &mesh_.indices[3 * first];
    const uint32_t first_id = draw_.first_primitive + static_cast<uint32_t>(first) + 1;
    const auto item = static_cast<uint32_t>(range_.item);
    for (size_t next = 0; next < survivors.count; ++next) {
      const auto fill = [=, vertices = range_.vertices, triangles = &survivors.triangles[next],
                         areas = &survivors.areas[next]](size_t i, Primitive& primitive) {
        const auto triangle = static_cast<uint32_t>(triangles[i]);
        const uint32_t* index = indices + size_t{3} * triangle;
        primitive.corners[0] = vertices[index[0]];
        primitive.corners[1] = vertices[index[1]];
        primitive.corners[2] = vertices[index[2]];
        primitive.id = first_id + triangle;
        primitive.item = item;
        primitive.area = std::bit_cast<float>(areas[i]);
        primitive.tags = {3, false, Fate::kKept, false};
      };
      chunk_.Reserve(survivors.count, survivors.count * (range_.end - first) / kCullBatch);
      const size_t added =
          chunk_.AddPlaced(list_, viewport_.tile_columns,
                           {&survivors.placements[next], survivors.count - next}, fill);
      next += added;
      if (next == survivors.count) break;
      const Placement placement{survivors.placements[next]};
      if (placement.bits == Placement::kUndecided) {
        CountFate(AddAnyTriangle(first + survivors.triangles[next]));
        continue;
      }
      Primitive& primitive = chunk_.Add();
      fill(added, primitive);
      primitive.tags.fate = placement.FateOf();
      const int left = placement.FirstTile() % viewport_.tile_columns;
      const int top = placement.FirstTile() / viewport_.tile_columns;
      chunk_.AddToTouchedTiles(
          placement.FateOf() == Fate::kKept ? list_ : List::kDropped, viewport_,
          {left, top, left + placement.MoreColumns(), top + placement.MoreRows()});
    }
  }

  // The general path, for what the vector lanes cannot judge.
  Fate AddAnyTriangle(size_t number) {
    const std::array vertices = {Vertex(3 * number), Vertex(3 * number + 1),
                                 Vertex(3 * number + 2)};
    int32_t any = 0;
    int32_t all = ScreenVertex::kOutside;
    for (const SourceVertex& vertex : vertices) {
      any |= vertex.screen.x_and_flags;
      all &= vertex.screen.x_and_flags;
    }
    const Fate fate = all != 0 ? Fate::kClipped : Fate::kKept;
    if ((any & ScreenVertex::kNeedsClip) == 0) {
      Polygon whole;
      for (const SourceVertex& vertex : vertices) whole.corners[whole.size++] = vertex.screen;
      return AddPolygon(number, whole, false, fate);
    }
    if (options_.keep_dropped && (any & ScreenVertex::kNear) != 0) {
      AddPolygon(number, Clip(viewport_, ToClip(), vertices, NearSide::kBefore), true,
                 Fate::kClipped);
    }
    const Polygon rest = Clip(viewport_, ToClip(), vertices);
    if (rest.size < 3) return Fate::kClipped;
    if (fate == Fate::kKept) ++chunk_.stats.cut;
    return AddPolygon(number, rest, true, fate);
  }

  // Culls a polygon as a whole, and adds it as a fan. Returns its fate.
  Fate AddPolygon(size_t number, const Polygon& polygon, bool cut, Fate fate) {
    const auto& corners = polygon.corners;
    int64_t whole_area = 0;
    for (int i = 2; i < polygon.size; ++i) {
      whole_area += TwiceArea(corners[0], corners[i - 1], corners[i]);
    }
    if (fate == Fate::kKept && whole_area * culled_sign_ > 0) fate = Fate::kCulled;
    if (fate != Fate::kKept && !options_.keep_dropped) return fate;

    bool binned = false;
    for (int i = 2; i < polygon.size; ++i) {
      // Snapping can fold a thin piece over its neighbour.
      const int64_t area = TwiceArea(corners[0], corners[i - 1], corners[i]);
      if (area == 0 || (area < 0) != (whole_area < 0)) continue;
      const Box box = BoxOf({corners[0], corners[i - 1], corners[i]});
      const Box pixels = viewport_.layout->PixelsIn(box).Within(viewport_.Pixels());
      if (pixels.IsEmpty()) continue;
      binned = true;
      chunk_.Reserve(2);
      Add(number, corners[0], corners[i - 1], corners[i], area, fate).tags.cut = cut;
      const List list = fate == Fate::kKept ? list_ : List::kDropped;
      const Box tiles = pixels.Shifted(viewport_.tile_bits);
      chunk_.AddToTouchedTiles(list, viewport_, tiles);
      if (list == List::kOpaque && CanOcclude(box, area)) {
        chunk_.AddToTouchedTiles(List::kOccluders, viewport_, tiles);
      }
      if (cut) AddWeights({polygon.weights[0], polygon.weights[i - 1], polygon.weights[i]});
    }
    return fate == Fate::kKept && !binned ? Fate::kNoSample : fate;
  }

  // A sliver covers too few whole blocks to be worth it.
  [[nodiscard]] bool CanOcclude(const Box& box, int64_t area) const {
    constexpr int64_t kLeastWidth = int64_t{24} * kSubpixels;
    const int64_t length = std::max(box.right - box.left, box.bottom - box.top);
    return viewport_.pipeline.depth_test && !IsSmall(box) && std::abs(area) > length * kLeastWidth;
  }

  void CountFate(Fate fate) {
    GeometryStats& stats = chunk_.stats;
    ++(fate == Fate::kKept      ? stats.kept
       : fate == Fate::kClipped ? stats.clipped
       : fate == Fate::kCulled  ? stats.culled
                                : stats.no_sample);
  }

  void AddLine(const Segment& segment) {
    const auto& [number, from, to, cut] = segment;
    const Line line(from, to);
    const Box ends = Box{from.X(), from.y, to.X(), to.y}.Shifted(kSubpixelBits);
    const int32_t across = line.IsSteep() ? 1 : 0;
    chunk_.Reserve(2);
    Primitive& primitive =
        Add(number, AtPixel(from, ends.left, ends.top), AtPixel(to, ends.right, ends.bottom),
            AtPixel(from, ends.left + across, ends.top + 1 - across));
    primitive.tags.cut = cut != nullptr;
    // A line within one pixel has no area, and takes the attributes of its start.
    if (primitive.area == 0) primitive.area = kSubpixels * kSubpixels;
    line.ForEachStretch(viewport_.Pixels(), viewport_.tile_bits, [&](const Box& pixels) {
      chunk_.AddToTiles(list_, viewport_, pixels.Shifted(viewport_.tile_bits));
    });
    if (cut != nullptr) AddWeightsOfEnds(segment, 0, 1);
  }

  const Viewport& viewport_;
  const GeometryOptions& options_;
  const ItemRange range_;
  const Item& item_;
  const Mesh& mesh_;
  const Draw draw_;
  const List list_;
  Chunk& chunk_;
  int culled_sign_;  // of the triangles at hand
  std::optional<Mat4> to_clip_;
};

}  // namespace

void Assemble(const DrawList& list, const Viewport& viewport, const GeometryOptions& options,
              const ItemRange& range, Chunk& chunk) {
  Assembler assembler(list, viewport, options, range, chunk);
  switch (list.items[range.item].mesh->topology) {
    case Topology::kTriangles:
      assembler.AddTriangles();
      break;
    case Topology::kLines:
      assembler.AddLines();
      break;
    case Topology::kPoints:
      assembler.AddPoints();
      break;
  }
}

}  // namespace rasterd
