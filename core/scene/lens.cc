#include "core/scene/lens.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "core/image/image.h"

namespace rasterd {
namespace {

constexpr double kWidestTangent = 11.43;  // of 85 degrees

// A ray, as the point where it meets the plane z = 1.
struct Ray {
  double x, y;
};

// Where the lens takes a ray, with the derivatives there, whose matrix is symmetric.
struct Bend {
  Ray from, to;
  double xx, xy, yy;
  bool spreads;  // if not, the model has folded back, or is about to

  [[nodiscard]] double Determinant() const { return xx * yy - xy * xy; }
  [[nodiscard]] Ray Along(Ray step) const {
    return {xx * step.x + xy * step.y, xy * step.x + yy * step.y};
  }
};

struct Model {
  static Model Of(std::span<const double> given) {
    const auto at = [&](size_t i) { return i < given.size() ? given[i] : 0; };
    return {at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
  }

  [[nodiscard]] Model Radial() const { return {k1, k2, 0, 0, k3, k4, k5, k6}; }

  [[nodiscard]] Bend At(Ray ray) const {
    // A source view must be this many times too fine along the squeezed direction. At a fold, the
    // limit gives up about a ten-thousandth of the focal length.
    constexpr double kMostSqueeze = 32;
    const auto [x, y] = ray;
    const double r2 = x * x + y * y;
    const double per_divisor = 1 / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    const double factor = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) * per_divisor;
    const double slope =
        2 * (k1 + r2 * (2 * k2 + r2 * 3 * k3) - factor * (k4 + r2 * (2 * k5 + r2 * 3 * k6))) *
        per_divisor;
    Bend bend = {ray,
                 {x * factor + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                  y * factor + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)},
                 factor + slope * x * x + 2 * p1 * y + 6 * p2 * x,
                 slope * x * y + 2 * p1 * x + 2 * p2 * y,
                 factor + slope * y * y + 6 * p1 * y + 2 * p2 * x};
    const double trace = bend.xx + bend.yy;
    bend.spreads =
        per_divisor > 0 && trace > 0 && bend.Determinant() * (kMostSqueeze + 2) > trace * trace;
    return bend;
  }

  double k1, k2, p1, p2, k3, k4, k5, k6;
};

double ReachOf(const Model& model) {
  constexpr double kFirst = 1e-3;
  constexpr double kGrowth = 1.01;
  constexpr int kHalvings = 24;
  const auto spreads = [radial = model.Radial()](double r) { return radial.At({r, 0}).spreads; };
  double good = 0;
  double bad = kFirst;
  while (spreads(bad)) {
    if (bad >= kWidestTangent) return kWidestTangent;
    good = std::exchange(bad, bad * kGrowth);
  }
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (good + bad) / 2;
    (spreads(middle) ? good : bad) = middle;
  }
  return good;
}

// Takes pixels back through a lens.
class Inverter {
 public:
  explicit Inverter(const Lens& lens)
      : model_(Model::Of(lens.coefficients)),
        k_(lens.intrinsics),
        reach_(lens.reach),
        bent_reach_(model_.Radial().At({reach_, 0}).to.x +
                    3 * (std::abs(model_.p1) + std::abs(model_.p2)) * reach_ * reach_),
        across_(FromPixels(1, 0)),
        down_(FromPixels(0, 1)) {}

  // The guess saves time, and need not be good.
  [[nodiscard]] std::optional<Bend> Invert(int x, int y, std::optional<Ray> guess) const {
    const double right = x - k_[0][2];
    const double below = y - k_[1][2];
    const Ray target = {across_.x * right + down_.x * below, down_.y * below};
    if (target.x * target.x + target.y * target.y > bent_reach_ * bent_reach_) return std::nullopt;
    const std::optional<Bend> near_guess = guess ? Solve(target, *guess) : std::nullopt;
    return near_guess ? near_guess : Solve(target, {0, 0});
  }

  [[nodiscard]] Vec3 PlaceOf(Ray ray) const {
    // OpenCV's pixel 0 is centred half a pixel from the edge.
    return ToPixels(ray) + Vec3{k_[0][2] + 0.5, k_[1][2] + 0.5, 0};
  }

  [[nodiscard]] Vec3 Bent(Vec3 place) const {
    const Vec3 offset = place - PlaceOf({0, 0});
    const auto [x, y] = FromPixels(offset.x, offset.y);
    const double share = reach_ / std::max(reach_, std::sqrt(x * x + y * y));
    return PlaceOf(model_.At({x * share, y * share}).to);
  }

  [[nodiscard]] PinholePoint PointOf(const Bend& bend) const {
    return {PlaceOf(bend.from), ToPixels(bend.Along(across_)), ToPixels(bend.Along(down_))};
  }

 private:
  [[nodiscard]] Vec3 ToPixels(Ray step) const {
    return {k_[0][0] * step.x + k_[0][1] * step.y, k_[1][1] * step.y, 0};
  }
  [[nodiscard]] Ray FromPixels(double x, double y) const {
    return {(x - k_[0][1] * y / k_[1][1]) / k_[0][0], y / k_[1][1]};
  }

  // Newton's method. A step is halved until it comes nearer and stays within the reach.
  [[nodiscard]] std::optional<Bend> Solve(Ray target, Ray start) const {
    constexpr double kTolerance = 1e-3;  // in pixels
    constexpr int kMostTries = 48;
    Bend best{};
    double least_miss = std::numeric_limits<double>::infinity();
    Ray step = {0, 0};
    Ray ray = start;
    for (int tries = 0; tries < kMostTries; ++tries) {
      const Bend bend = model_.At(ray);
      const Ray gap = {target.x - bend.to.x, target.y - bend.to.y};
      const double miss = Dot(ToPixels(gap), ToPixels(gap));
      if (bend.spreads && miss < least_miss && ray.x * ray.x + ray.y * ray.y <= reach_ * reach_) {
        if (miss < kTolerance * kTolerance) return bend;
        best = bend;
        least_miss = miss;
        const double per_area = 1 / bend.Determinant();
        step = {(bend.yy * gap.x - bend.xy * gap.y) * per_area,
                (bend.xx * gap.y - bend.xy * gap.x) * per_area};
      } else if (tries == 0) {
        break;
      } else {
        step = {step.x / 2, step.y / 2};
      }
      ray = {best.from.x + step.x, best.from.y + step.y};
    }
    return std::nullopt;
  }

  Model model_;
  const Mat4& k_;
  double reach_;
  double bent_reach_;  // no ray is bent farther from the axis
  Ray across_, down_;  // one pixel
};

bool FillsAQuarter(const Lens& lens) {
  constexpr int kProbes = 8;  // along each side
  const Inverter inverter(lens);
  int reached = 0;
  for (int row = 0; row < kProbes; ++row) {
    for (int column = 0; column < kProbes; ++column) {
      const int x = (2 * column + 1) * lens.width / (2 * kProbes);
      const int y = (2 * row + 1) * lens.height / (2 * kProbes);
      reached += inverter.Invert(x, y, std::nullopt) ? 1 : 0;
    }
  }
  return 4 * reached >= kProbes * kProbes;
}

}  // namespace

Lens::Lens(std::vector<double> given, const Mat4& k, int picture_width, int picture_height)
    : coefficients(std::move(given)),
      intrinsics(k),
      width(picture_width),
      height(picture_height),
      reach(ReachOf(Model::Of(coefficients))) {}

void Lens::BendPlaces(std::span<Vec3> places) const {
  const Inverter inverter(*this);
  for (Vec3& place : places) place = inverter.Bent(place);
}

void Lens::Trace(int x, int y, int step_x, int step_y, std::span<PinholePoint> points) const {
  constexpr double kNowhere = std::numeric_limits<double>::quiet_NaN();
  const Inverter inverter(*this);
  std::optional<Ray> last;
  std::optional<Ray> guess;
  for (PinholePoint& point : points) {
    if (const std::optional<Bend> bend = inverter.Invert(x, y, guess)) {
      point = inverter.PointOf(*bend);
      const Ray before = last.value_or(bend->from);
      guess = Ray{2 * bend->from.x - before.x, 2 * bend->from.y - before.y};
      last = bend->from;
    } else {
      point = {{kNowhere, kNowhere, 0}};
      guess = last = std::nullopt;
    }
    x += step_x;
    y += step_y;
  }
}

Bounds Lens::Footprint() const {
  std::vector<PinholePoint> border(2 * static_cast<size_t>(width + 2 + height));
  const std::span rows = std::span(border).first(2 * static_cast<size_t>(width + 2));
  const std::span columns = std::span(border).subspan(rows.size());
  Trace(-1, -1, 1, 0, rows.first(width + 2));
  Trace(-1, height, 1, 0, rows.last(width + 2));
  Trace(-1, 0, 0, 1, columns.first(height));
  Trace(width, 0, 0, 1, columns.last(height));
  Bounds area;
  if (std::ranges::all_of(border, &PinholePoint::Exists)) {
    for (const PinholePoint& point : border) area.Add(point.place);
    return area;
  }
  const Inverter inverter(*this);
  const double spared = reach * 1.05;
  for (const double x : {-spared, spared}) {
    for (const double y : {-spared, spared}) area.Add(inverter.PlaceOf({x, y}));
  }
  return area;
}

std::shared_ptr<const Lens> MakeLens(std::span<const double> coefficients, const Mat4& intrinsics,
                                     int width, int height) {
  if (std::ranges::all_of(coefficients, [](double value) { return value == 0; })) return nullptr;
  auto lens = std::make_shared<const Lens>(std::vector(coefficients.begin(), coefficients.end()),
                                           intrinsics, width, height);
  if (FillsAQuarter(*lens)) return lens;
  throw Error(ErrorKind::kInvalid, "invalid_camera",
              fmt::format("The camera's distortion folds the picture back on itself, and fills "
                          "less than a quarter of it. Check that its order is k1, k2, p1, p2, k3, "
                          "k4, k5, k6, and that K is for a size of {}x{}.",
                          width, height),
              "/distortion");
}

Error NotThroughLens(std::string_view what, const std::string& pointer) {
  return {ErrorKind::kInvalid, "conflicting_keys",
          fmt::format("{} works on the rasterizer's own pixels, which the camera's distortion "
                      "moves. Leave out one of the two.",
                      what),
          pointer};
}

PinholeGrid PinholeGrid::Over(const Bounds& area, double scale, int margin) {
  // A side that is too long for an image stays so.
  const auto pixels = [&](double length) {
    return static_cast<int>(std::min(2.0 * kMaxImageSide, length * scale)) + 1 + 2 * margin;
  };
  return {static_cast<float>(area.low.x - margin / scale),
          static_cast<float>(area.low.y - margin / scale), static_cast<float>(scale),
          pixels(area.Size().x), pixels(area.Size().y)};
}

PinholeGrid PinholeGrid::Overview(const Bounds& area, const View& view) {
  const Vec3 size = area.Size() + Vec3{1, 1, 0};
  const double scale = std::min({1.0, std::sqrt(2.0 * view.width * view.height / size.x / size.y),
                                 (kMaxImageSide - 4) / std::max(size.x, size.y)});
  return Over(area, scale, 1);
}

View PinholeGrid::ViewFrom(const View& view) const {
  const double across = double{scale} / width;
  const double down = double{scale} / height;
  View part = view;
  part.width = width;
  part.height = height;
  part.projection = Translation({(view.width - 2.0 * left) * across - 1,
                                 1 - (view.height - 2.0 * top) * down, 0}) *
                    Scaling({view.width * across, view.height * down, 1}) * view.projection;
  part.lens = nullptr;
  part.pixel_scale = view.pixel_scale * scale;
  part.whole_side = static_cast<int>(std::min(view.width, view.height) * double{scale});
  return part;
}

View EnclosingPinhole(const View& view) {
  return view.lens ? PinholeGrid::Overview(view.lens->Footprint(), view).ViewFrom(view) : view;
}

}  // namespace rasterd
