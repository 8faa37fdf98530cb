#include "core/output/labels.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/base/error.h"
#include "core/frame/masks.h"
#include "core/math/portable.h"
#include "core/output/calibration.h"

// Written as text: a tree of the masks' numbers would take longer than the frame.
namespace rasterd {
namespace {

std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Adding zero turns minus zero into zero.
std::string Number(double number) {
  return std::isfinite(number) ? fmt::to_string(number + 0.0) : "null";
}

std::string List(std::span<const double> numbers) {
  std::string text = "[";
  for (const double number : numbers)
    text.append(text.size() > 1 ? ", " : "").append(Number(number));
  return text + "]";
}

std::string Rows(const Mat4& matrix, size_t side) {
  std::string text = "[";
  for (size_t r = 0; r < side; ++r) {
    text.append(r > 0 ? ", " : "").append(List(std::span(matrix[r]).first(side)));
  }
  return text + "]";
}

Bytes BytesOf(const std::string& text) { return {text.begin(), text.end()}; }

std::string CameraJson(const Calibration& camera) {
  const Mat4& m = camera.from_world;
  return fmt::format(
      R"({{"K": {}, "R": {}, "t": {}{}}})",
      camera.intrinsics ? Rows(*camera.intrinsics, 3) : "null", Rows(m, 3),
      List(std::array{m[0][3], m[1][3], m[2][3]}),
      camera.distortion.empty() ? "" : R"(, "distortion": )" + List(camera.distortion));
}

std::string BoxJson(const Mask& mask, uint32_t height) {
  if (mask.runs.empty()) return "null";
  uint32_t top = height;
  uint32_t end = 0;
  for (const PixelRun run : mask.runs) {
    const uint32_t first_row = run.begin % height;
    const uint32_t end_row = first_row + (run.end - run.begin);
    // One that goes on in the next column has both the last row and the first.
    top = std::min(top, end_row > height ? 0 : first_row);
    end = std::max(end, std::min(end_row, height));
  }
  const uint32_t left = mask.runs.front().begin / height;
  const uint32_t right = (mask.runs.back().end - 1) / height;
  return fmt::format("[{}, {}, {}, {}]", left, top, right - left + 1, end - top);
}

// Appends the members that describe a mask, and returns its number of pixels.
uint32_t AppendMask(std::string_view prefix, const Mask& mask, const View& view,
                    std::string& text) {
  uint32_t pixels = 0;
  uint32_t reached = 0;
  fmt::memory_buffer counts;
  for (const PixelRun run : mask.runs) {
    fmt::format_to(fmt::appender(counts), FMT_COMPILE(",{},{}"), run.begin - reached,
                   run.end - run.begin);
    pixels += run.end - run.begin;
    reached = run.end;
  }
  if (const uint32_t rest = view.width * view.height - reached; rest > 0) {
    fmt::format_to(fmt::appender(counts), ",{}", rest);
  }
  text += fmt::format(
      R"(, "{0}pixels": {1}, "{0}box": {2}, "{0}mask": {{"size": [{3}, {4}], "counts": [{5}]}})",
      prefix, pixels, BoxJson(mask, view.height), view.height, view.width,
      std::string_view(counts.data() + 1, counts.size() - 1));
  return pixels;
}

// As trainers count, the image's corner is 0, 0.
std::string TrainersLens(const Calibration& camera, const View& view) {
  const Mat4& k = *camera.intrinsics;
  const auto angle = [](double side, double focal) {
    return Number(Atan2Degrees(side / 2, focal) * (std::numbers::pi / 90));
  };
  std::string text = fmt::format(
      R"("w": {}, "h": {}, "fl_x": {}, "fl_y": {}, "cx": {}, "cy": {}, "camera_angle_x": {}, )"
      R"("camera_angle_y": {})",
      view.width, view.height, Number(k[0][0]), Number(k[1][1]), Number(k[0][2] + 0.5),
      Number(k[1][2] + 0.5), angle(view.width, k[0][0]), angle(view.height, k[1][1]));
  constexpr std::array kNames = {"k1", "k2", "p1", "p2", "k3"};
  for (size_t i = 0; i < std::min(camera.distortion.size(), kNames.size()); ++i) {
    text += fmt::format(R"(, "{}": {})", kNames[i], Number(camera.distortion[i]));
  }
  return text;
}

// The first of these outputs that the views have; else empty.
std::string_view FirstOf(const ViewsContext& context,
                         std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (std::ranges::count(context.outputs, name, &Output::name) != 0) return name;
  }
  return "";
}

}  // namespace

Bytes EncodeLabels(const EncodeContext& context) {
  const Calibration camera(context.view, context.camera);
  const auto& masks = context.frame.findings.Get<ObjectMasks>().objects;
  const SceneObject whole_scene;
  std::string text = fmt::format("{{\n  \"camera\": {},\n  \"objects\": [", CameraJson(camera));
  for (size_t i = 0; i < masks.size(); ++i) {
    ThrowIfStopped();
    const SceneObject& object =
        context.scene.objects.empty() ? whole_scene : context.scene.objects[i];
    text += fmt::format(R"({}{{"id": {}, "name": {}, "pose": {})", i > 0 ? ",\n    " : "\n    ",
                        object.id, object.name.empty() ? "null" : Quoted(object.name),
                        Rows(camera.from_world * object.to_world, 4));
    const double visible = AppendMask("", masks[i].visible, context.view, text);
    const double amodal = AppendMask("amodal_", masks[i].amodal, context.view, text);
    text += fmt::format(R"(, "visibility": {}}})", amodal > 0 ? visible / amodal : 0);
  }
  return BytesOf(text += "\n  ]\n}\n");
}

void CheckTrainersKnow(const ViewsContext::Each& view) {
  const Calibration camera(view.view, view.camera);
  const auto is_rational = [&] {
    return camera.distortion.size() > 5 &&
           std::any_of(camera.distortion.begin() + 5, camera.distortion.end(),
                       [](double k) { return k != 0; });
  };
  const char* fault = !camera.intrinsics                ? "is not a perspective camera"
                      : (*camera.intrinsics)[0][1] != 0 ? "has skew"
                      : is_rational()                   ? "has the distortion k4, k5 or k6"
                                                        : nullptr;
  if (fault == nullptr) return;
  throw Error(ErrorKind::kInvalid, "unsupported_camera",
              fmt::format("The camera{} {}, which transforms.json cannot say. Ask for labels.json, "
                          "or read the manifest's cameras.",
                          view.name.empty() ? "" : " of the view " + view.name, fault),
              "/outputs");
}

Bytes EncodeTransforms(const ViewsContext& context) {
  const std::string_view color =
      FirstOf(context, {"color.png", "color.jpg", "color.webp", "color.npy"});
  const std::string_view depth = FirstOf(context, {"depth.png", "depth.npy"});
  std::vector<std::string> lenses;
  std::vector<std::string> frames;
  for (const auto& [name, view, given] : context.views) {
    ThrowIfStopped();
    const Calibration camera(view, given);
    lenses.push_back(TrainersLens(camera, view));
    const auto path = [&, &name = name](std::string_view output) {
      return Quoted(fmt::format("{}{}{}", name, name.empty() ? "" : "/", output));
    };
    frames.push_back(fmt::format(R"("file_path": {}{}, "transform_matrix": {})",
                                 path(color.empty() ? "color.png" : color),
                                 depth.empty() ? "" : R"(, "depth_file_path": )" + path(depth),
                                 Rows(Inverse(view.view).value_or(Mat4()), 4)));
  }

  // A trainer reads a frame's own lens only if the file has none for all.
  const bool one_lens = std::ranges::count(lenses, lenses.front()) == std::ssize(lenses);
  std::string text = "{\n  \"camera_model\": \"OPENCV\",\n";
  if (one_lens) text += fmt::format("  {},\n", lenses.front());
  if (depth == "depth.png") {
    text += fmt::format("  \"integer_depth_scale\": {},\n", context.depth_scale);
  }
  text += R"(  "frames": [)";
  for (size_t i = 0; i < frames.size(); ++i) {
    text += fmt::format("{}\n    {{{}{}}}", i > 0 ? "," : "", frames[i],
                        one_lens ? "" : ", " + lenses[i]);
  }
  return BytesOf(text += "\n  ]\n}\n");
}

}  // namespace rasterd
