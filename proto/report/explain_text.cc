#include "proto/report/explain_text.h"
#include "core/base/error.h"

#include <fmt/core.h>

namespace rasterd {
namespace {

struct Wording {
  std::string_view name;
  std::string_view reason;
};

Wording WordingOf(Outcome outcome) {
  switch (outcome) {
    case Outcome::kCoverage:
      return {"coverage", "it enters the pixel, but covers none of its samples"};
    case Outcome::kFillRule:
      return {"fill_rule", "a sample lies exactly on an edge that it does not own"};
    case Outcome::kClip:
      return {"clip", "here it is before the near plane or past the far one"};
    case Outcome::kCull:
      return {"cull", "it shows the side that is culled"};
    case Outcome::kNoSample:
      return {"no_sample", "it has no area, or falls between the samples"};
    case Outcome::kOverwritten:
      return {"overwritten", "with no depth test, a later one was drawn over it"};
    case Outcome::kDepthTest:
      return {"depth_test", "another is nearer, or as near and earlier"};
    case Outcome::kAlphaTest:
      return {"alpha_test", "it is in front, but too transparent here"};
    case Outcome::kBlended:
      return {"blended", "it is mixed into the colour by its alpha"};
    case Outcome::kPartlyVisible:
      return {"partly_visible", "it holds some of the colour's samples, but not the centre"};
    case Outcome::kVisible:
      break;
  }
  return {"visible", "it holds the pixel's centre"};
}

std::string Line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<13}{}\n", label, text);
}

std::string Numbers(Vec3f v) { return fmt::format("{:.4f} {:.4f} {:.4f}", v.x, v.y, v.z); }

std::string PointText(const PointTest& test, Topology shape) {
  std::string text = fmt::format("{:<12}", OutcomeName(test.outcome));
  if (shape == Topology::kTriangles) {
    text += fmt::format(" edges {} {} {}", test.edges[0], test.edges[1], test.edges[2]);
  }
  return test.z ? text + fmt::format("  z {:.9g}", *test.z) : text;
}

std::string SurfaceText(const VisibleSurface& surface) {
  return Line("barycentric", Numbers(surface.barycentric)) +
         Line("uv", fmt::format("{:.4f} {:.4f}", surface.uv.x, surface.uv.y)) +
         Line("mip", surface.mip ? fmt::format("{:.2f}", *surface.mip) : "no texture") +
         Line("albedo", Numbers(surface.albedo) + " (linear)") +
         Line("normal", Numbers(surface.normal));
}

std::string PrimitiveText(const TracedPrimitive& primitive) {
  const Wording wording = WordingOf(primitive.outcome);
  std::string text = fmt::format("\n{} {} of object {}: {} ({})\n", ShapeName(primitive.shape),
                                 primitive.id, primitive.object_id, wording.name, wording.reason);
  std::string corners;
  for (const auto& corner : primitive.Corners()) {
    corners += fmt::format("{}({}, {})", corners.empty() ? "" : " ", corner[0], corner[1]);
  }
  text += Line(primitive.cut ? "cut to" : "corners", corners);
  if (primitive.depth) text += Line("depth", fmt::format("{}", *primitive.depth));
  text += Line("centre", PointText(primitive.centre, primitive.shape));
  if (primitive.samples.size() == 1) return text;
  for (size_t i = 0; i < primitive.samples.size(); ++i) {
    text += Line(fmt::format("sample {}", i), PointText(primitive.samples[i], primitive.shape));
  }
  return text;
}

}  // namespace

std::string_view OutcomeName(Outcome outcome) { return WordingOf(outcome).name; }

std::string_view ShapeName(Topology shape) {
  if (shape == Topology::kTriangles) return "triangle";
  return shape == Topology::kLines ? "line" : "point";
}

std::string ExplanationText(int x, int y, const Explanation& explanation) {
  const Rgba8 color = explanation.color;
  std::string text = fmt::format("Pixel ({}, {}) is #{:02x}{:02x}{:02x}{:02x}.\n", x, y, color.r,
                                 color.g, color.b, color.a);
  for (size_t i = 0; i < explanation.samples.size(); ++i) {
    const TracedSample& sample = explanation.samples[i];
    text += Line(fmt::format("sample {}", i),
                 fmt::format("at ({}, {})/16 holds {}", sample.place.x, sample.place.y,
                             sample.id == 0 ? "the background" : fmt::format("id {}", sample.id)));
  }
  if (explanation.primitives.empty()) text += "\nNothing reaches it.\n";
  for (const TracedPrimitive& primitive : explanation.primitives) {
    ThrowIfStopped();
    text += PrimitiveText(primitive);
    if (primitive.outcome == Outcome::kVisible) text += SurfaceText(*explanation.visible);
  }
  return text;
}

}  // namespace rasterd
