#include "core/import/threemf/slices.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/surface.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

// Each makes about six triangles.
constexpr size_t kMostSegments = 1'000'000;

double AreaOf(const std::vector<SlicePoint>& polygon) {
  double twice = 0;
  ForEachIndex(polygon.size(), [&](size_t i) {
    const SlicePoint a = polygon[i];
    const SlicePoint b = polygon[(i + 1) % polygon.size()];
    twice += (a.x - b.x) * (a.y + b.y);
  });
  return twice / 2;
}

void Reverse(Slice& slice) {
  for (size_t i = 0; i < slice.outline.size(); ++i) {
    std::reverse(slice.outline[i].begin() + 1, slice.outline[i].end());
    std::ranges::reverse(slice.properties[i]);
    for (TriangleProperties& look : slice.properties[i])
      std::swap(look.entries[0], look.entries[1]);
  }
  slice.area = -slice.area;
}

class Reader {
 public:
  Reader(ModelPart& part, pugi::xml_node object, ModelParts& parts)
      : part_(part), object_(object), parts_(parts) {}

  SliceStack Run() {
    stack_.solid = Attribute(object_, "type") != "support";
    const auto [part, element] = Follow(part_, object_);
    ListSlices(*part, element);
    for (const pugi::xml_node reference : Children(element, "sliceref")) {
      const auto [other_part, other] = Follow(*part, reference);
      ListSlices(*other_part, other);
    }

    const size_t stride = std::max<size_t>(1, (segments_ + kMostSegments - 1) / kMostSegments);
    for (size_t first = 0; first < listed_.size(); first += stride) {
      const size_t last = std::min(first + stride, listed_.size()) - 1;
      Add(ReadSlice(listed_[(first + last) / 2]), listed_[last].top);
    }
    if (stride > 1) {
      Warn("simplified", fmt::format("has {} segments, so only one slice in {} is drawn, that many "
                                     "times as thick",
                                     segments_, stride));
    }
    return std::move(stack_);
  }

 private:
  struct Listed {
    const ModelPart* part;
    pugi::xml_node element;
    double top;
  };

  std::pair<ModelPart*, pugi::xml_node> Follow(ModelPart& from, pugi::xml_node reference) {
    ModelPart& part = parts_.Follow(from, Attribute(reference, "slicepath"));
    return {&part, part.SliceStack(ParseId(Attribute(reference, "slicestackid")))};
  }

  [[nodiscard]] double ScaleOf(const ModelPart& part) const {
    return part.millimetres / part_.millimetres;
  }

  void Warn(const char* code, std::string_view fault) {
    stack_.warnings.Add({code, fmt::format("{}: The slice stack of object {} {}.", part_.path,
                                           ParseId(Attribute(object_, "id")), fault)});
  }

  void ListSlices(const ModelPart& part, pugi::xml_node stack) {
    const std::optional<double> bottom = NumberOf(stack, "zbottom");
    if (bottom && listed_.empty()) bottom_ = *bottom * ScaleOf(part);
    for (const pugi::xml_node slice : Children(stack, "slice")) {
      const double below = listed_.empty() ? bottom_ : listed_.back().top;
      const std::optional<double> top = NumberOf(slice, "ztop");
      if (!top || *top * ScaleOf(part) < below) {
        Warn("skipped_slices", "has slices whose ztop is missing or too low. They are left out");
      }
      if (!top || *top * ScaleOf(part) <= below) continue;
      listed_.push_back({&part, slice, *top * ScaleOf(part)});
      for (const pugi::xml_node polygon : Children(slice, "polygon")) {
        segments_ += part.ListIn(polygon).indices.size();
      }
    }
  }

  Slice ReadSlice(const Listed& listed) {
    Slice slice;
    for (const pugi::xml_node polygon : Children(listed.element, "polygon")) {
      if (!ReadPolygon(listed, polygon, slice)) {
        Warn("skipped_slices", "has polygons whose vertices are missing. They are left out");
      }
    }
    // By the specification such a slice is empty, which no one means.
    if (stack_.solid && slice.area < 0) Reverse(slice);
    return slice;
  }

  bool ReadPolygon(const Listed& listed, pugi::xml_node polygon, Slice& slice) {
    const Buffer<Vec3>& vertices = listed.part->ListOf(listed.element, "vertices").vertices;
    const MeshList& segments = listed.part->ListIn(polygon);
    std::vector<SlicePoint> points;
    const auto add = [&](uint32_t vertex) {
      ThrowIfStopped();
      if (vertex >= vertices.size()) return false;
      const Vec3 point = vertices[vertex] * ScaleOf(*listed.part);
      points.push_back({point.x, point.y});
      return IsFinite(Narrow(point));
    };
    if (!add(ParseId(Attribute(polygon, "startv"))) ||
        !std::ranges::all_of(segments.indices, add)) {
      return false;
    }
    if (stack_.solid && points.back() == points.front()) points.pop_back();
    if (points.size() < 2) return true;

    std::vector<TriangleProperties>& looks = slice.properties.emplace_back();
    // Ids mean something only within their part, and the object's dresses the slices.
    if (!segments.properties.empty() && listed.part != &part_) {
      Warn("unsupported_feature", "is drawn without the colours of its segments in other parts");
    } else if (!segments.properties.empty()) {
      looks.assign(segments.properties.begin(), segments.properties.end());
      looks.resize(points.size(), looks.back());
      for (TriangleProperties& look : looks) {
        if (look.entries[1] == kNoId) look.entries[1] = look.entries[0];
      }
    }
    slice.area += AreaOf(points);
    slice.outline.push_back(std::move(points));
    return true;
  }

  void Add(Slice slice, double top) {
    std::vector<Slice>& slices = stack_.slices;
    const bool repeats = !slices.empty() && slices.back().outline == slice.outline &&
                         slices.back().properties == slice.properties;
    if (!repeats) {
      slice.bottom = slices.empty() ? bottom_ : slices.back().top;
      slices.push_back(std::move(slice));
    }
    slices.back().top = top;
  }

  ModelPart& part_;
  pugi::xml_node object_;
  ModelParts& parts_;
  double bottom_ = 0;
  std::vector<Listed> listed_;
  size_t segments_ = 0;
  SliceStack stack_;
};

}  // namespace

double SliceStack::Volume() const {
  double volume = 0;
  for (const Slice& slice : slices) volume += slice.area * (slice.top - slice.bottom);
  return volume;
}

SliceStack ReadSliceStack(ModelPart& part, pugi::xml_node object, ModelParts& parts) {
  return Reader(part, object, parts).Run();
}

}  // namespace rasterd
