#include "core/image/compare.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/perception.h"

namespace rasterd {
namespace {

constexpr Rgba8 kSameColor = {0, 0, 0, 255};
constexpr Rgba8 kDifferentColor = {255, 48, 64, 255};
constexpr Rgba8 kExcusedColor = {24, 56, 128, 255};

// One side of a comparison, as the other must see it.
class Side {
 public:
  Side(const Samples& own, const Samples& other)
      : own_(own),
        white_(std::max(own.white, other.white)),
        gain_(own.IsPicture() ? white_ / own.white : 1) {}

  [[nodiscard]] int Width() const { return own_.width; }
  [[nodiscard]] int Height() const { return own_.height; }

 protected:
  const Samples& own_;
  int white_;
  int gain_;
};

// Pictures whose samples are both of type T: nearly every comparison, and so worth its own code.
template <class T>
class PictureSide : public Side {
 public:
  using Side::Side;

  [[nodiscard]] int Channels() const { return 4; }
  [[nodiscard]] int At(int x, int y, int channel) const {
    T value;
    std::memcpy(&value, values_ + ((size_t{1} * y * width_ + x) * 4 + channel) * sizeof(T),
                sizeof(T));
    return value;
  }
  [[nodiscard]] perception::Rgba Color(int x, int y) const {
    constexpr float kStep = 1.0F / std::numeric_limits<T>::max();
    return {At(x, y, 0) * kStep, At(x, y, 1) * kStep, At(x, y, 2) * kStep, At(x, y, 3) * kStep};
  }

 private:
  const uint8_t* values_ = own_.values.view.data();
  int width_ = own_.width;
};

class AnySide : public Side {
 public:
  using Side::Side;

  [[nodiscard]] int Channels() const { return white_ != 0 ? 4 : own_.channels; }
  [[nodiscard]] SampleValue At(int x, int y, int channel) const {
    if (own_.channels == Channels()) return own_.At(x, y, channel) * gain_;
    if (channel == 3) return own_.channels == 2 ? own_.At(x, y, 1) : white_;
    return own_.At(x, y, own_.channels == 3 ? channel : 0);
  }
  [[nodiscard]] perception::Rgba Color(int x, int y) const {
    const auto part = [&](int channel) { return static_cast<float>(At(x, y, channel) / white_); };
    return {part(0), part(1), part(2), part(3)};
  }
};

struct Step {
  double largest = 0;
  bool non_finite = false;

  void Include(int a, int b) { largest = std::max<double>(largest, std::abs(a - b)); }
  void Include(SampleValue a, SampleValue b) {
    if (std::isfinite(a) && std::isfinite(b)) {
      largest =
          std::max(largest, static_cast<double>(std::min<SampleValue>(std::abs(a - b), DBL_MAX)));
    } else {
      non_finite |= a != b && !(std::isnan(a) && std::isnan(b));
    }
  }
};

template <class SideType>
class Comparer {
 public:
  Comparer(const Samples& a, const Samples& b, const Leniency& leniency)
      : samples_a_(a),
        samples_b_(b),
        a_(a, b),
        b_(b, a),
        leniency_(leniency),
        has_colors_(a.IsPicture() || b.IsPicture()),
        same_layout_(a.type == b.type && a.channels == b.channels) {}

  // `marks` is null, or the row of the picture of differences.
  void CompareRow(int y, Rgba8* marks, Difference& total) const {
    // Runs with the same bytes are passed over at the speed of memory.
    constexpr int kRun = 32;
    if (marks != nullptr) std::fill_n(marks, a_.Width(), kSameColor);
    for (int x = 0; x < a_.Width();) {
      const int end = x + std::min(kRun, a_.Width() - x);
      const bool same = same_layout_ && std::memcmp(samples_a_.Pixel(x, y), samples_b_.Pixel(x, y),
                                                    (end - x) * samples_a_.PixelSize()) == 0;
      if (same) x = end;
      for (; x < end; ++x) {
        const Rgba8 mark = ComparePixel(x, y, total);
        if (marks != nullptr) marks[x] = mark;
      }
    }
  }

 private:
  Rgba8 ComparePixel(int x, int y, Difference& total) const {
    Step step;
    for (int channel = 0; channel < a_.Channels(); ++channel) {
      step.Include(a_.At(x, y, channel), b_.At(x, y, channel));
    }
    if ((step.largest == 0 && !step.non_finite) || IsIgnored(x, y)) return kSameColor;
    total.max = std::max(total.max, step.largest);
    if (!step.non_finite && (step.largest <= leniency_.tolerance || LooksAlike(x, y))) {
      ++total.excused;
      return kExcusedColor;
    }
    ++total.pixels;
    total.non_finite += step.non_finite ? 1 : 0;
    total.bounds.Include({x, y, 1, 1});
    return kDifferentColor;
  }

  [[nodiscard]] bool IsIgnored(int x, int y) const {
    return std::ranges::any_of(leniency_.ignored, [&](const Region& region) {
      return x >= region.x && x - region.x < region.width && y >= region.y &&
             y - region.y < region.height;
    });
  }

  [[nodiscard]] bool LooksAlike(int x, int y) const {
    if (!has_colors_) return false;
    const double threshold = leniency_.threshold;
    if (threshold > 0 &&
        perception::SquaredDistance(a_.Color(x, y), b_.Color(x, y)) <= threshold * threshold) {
      return true;
    }
    return leniency_.ignore_antialiasing &&
           (perception::IsAntialiased(a_, b_, x, y) || perception::IsAntialiased(b_, a_, x, y));
  }

  const Samples& samples_a_;
  const Samples& samples_b_;
  SideType a_;
  SideType b_;
  const Leniency& leniency_;
  bool has_colors_;
  bool same_layout_;
};

template <class SideType>
Difference CompareAs(const Samples& a, const Samples& b, const Leniency& leniency,
                     Image<Rgba8>* picture, const std::stop_token& stop) {
  constexpr int kPixelsInBand = 1 << 17;
  const Comparer<SideType> comparer(a, b, leniency);
  Difference total;
  std::mutex mutex;
  ParallelRanges(a.height, kPixelsInBand / a.width + 1, [&](size_t begin, size_t end) {
    ThrowIfStopped(stop);
    Difference band;
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      comparer.CompareRow(y, picture != nullptr ? picture->Row(y) : nullptr, band);
    }
    const std::lock_guard lock(mutex);
    total.pixels += band.pixels;
    total.excused += band.excused;
    total.non_finite += band.non_finite;
    total.max = std::max(total.max, band.max);
    total.bounds.Include(band.bounds);
  });
  return total;
}

}  // namespace

void Region::Include(const Region& other) {
  if (other.width == 0) return;
  if (width == 0) *this = other;
  const int right = std::max(x + width, other.x + other.width);
  const int bottom = std::max(y + height, other.y + other.height);
  x = std::min(x, other.x);
  y = std::min(y, other.y);
  width = right - x;
  height = bottom - y;
}

bool AreComparable(const Samples& a, const Samples& b) {
  const bool as_colors = (a.IsPicture() || b.IsPicture()) && std::max(a.channels, b.channels) == 4;
  return a.width == b.width && a.height == b.height && (a.channels == b.channels || as_colors);
}

Difference Compare(const Samples& a, const Samples& b, const Leniency& leniency,
                   Image<Rgba8>* picture, const std::stop_token& stop) {
  if (picture != nullptr) picture->Resize(a.width, a.height);
  auto* compare = CompareAs<AnySide>;
  if (a.IsPicture() && a.white == b.white) {
    compare = a.white == 255 ? CompareAs<PictureSide<uint8_t>> : CompareAs<PictureSide<uint16_t>>;
  }
  return compare(a, b, leniency, picture, stop);
}

}  // namespace rasterd
