#include "core/image/compare.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/compare_sides.h"
#include "core/image/encode.h"

namespace rasterd {
namespace {

// Pixels are taken in runs of this many. Each test is a loop of its own over a run, so that it
// vectorizes, and a run with the same bytes on both sides is passed over at the speed of memory.
constexpr int kRun = 64;
using RunMarks = std::array<uint8_t, kRun>;

template <class Side>
class Comparer {
 public:
  Comparer(const Samples& a, const Samples& b, const Leniency& leniency)
      : samples_a_(a),
        samples_b_(b),
        a_(a, b),
        b_(b, a),
        leniency_(leniency),
        tolerance_(static_cast<Step>(
            std::min<double>(leniency.tolerance, std::numeric_limits<Step>::max()))),
        has_colors_(a.IsPicture() || b.IsPicture()),
        same_layout_(a.type == b.type && a.channels == b.channels) {}

  // `row_marks` may be null.
  void CompareRow(int y, uint8_t* row_marks, Difference& total) const {
    for (int x = 0; x < a_.Width();) {
      const Region run = {x, y, std::min(kRun, a_.Width() - x), 1};
      const bool same = same_layout_ && std::memcmp(samples_a_.Pixel(x, y), samples_b_.Pixel(x, y),
                                                    run.width * samples_a_.PixelSize()) == 0;
      if (!same) ThrowIfStopped();  // an array may be one long row
      const RunMarks marks = same ? RunMarks{} : CompareRun(run, total);
      if (row_marks != nullptr) std::copy_n(marks.begin(), run.width, row_marks + x);
      x += run.width;
    }
  }

 private:
  using Step = typename Side::Step;

  RunMarks CompareRun(const Region run, Difference& total) const {
    std::array<Step, kRun> steps = {};
    std::array<bool, kRun> non_finite = {};
    for (int i = 0; i < run.width; ++i) steps[i] = a_.StepTo(b_, run.x + i, run.y, non_finite[i]);
    for (const Region& region : leniency_.ignored) {
      if (run.y < region.y || run.y - region.y >= region.height) continue;
      const int64_t start = region.x - run.x;
      const int64_t end = std::min<int64_t>(start + region.width, kRun);
      for (int64_t i = std::max<int64_t>(start, 0); i < end; ++i) {
        steps[i] = 0;
        non_finite[i] = false;
      }
    }

    RunMarks marks;
    Step largest = 0;
    for (int i = 0; i < kRun; ++i) {
      marks[i] = (steps[i] > 0) + (steps[i] > tolerance_);
      largest = std::max(largest, steps[i]);
    }
    total.max = std::max<double>(total.max, largest);
    if (has_colors_ && largest > tolerance_) ExcuseByEye(run, marks);
    if constexpr (std::is_floating_point_v<Step>) {
      for (int i = 0; i < run.width; ++i) {
        if (non_finite[i]) marks[i] = kDifferentPixel;
      }
      total.non_finite += std::ranges::count(non_finite, true);
    }
    Count(run, marks, total);
    return marks;
  }

  [[gnu::flatten]] void ExcuseByEye(const Region run, RunMarks& marks) const {
    if (leniency_.threshold > 0) {
      const auto limit = static_cast<float>(leniency_.threshold * leniency_.threshold);
      std::array<float, kRun> distances = {};
      for (int i = 0; i < run.width; ++i) {
        distances[i] =
            perception::SquaredDistance(a_.Color(run.x + i, run.y), b_.Color(run.x + i, run.y));
      }
      for (int i = 0; i < kRun; ++i) {
        marks[i] -= int{marks[i] == kDifferentPixel} & int{distances[i] <= limit};
      }
    }
    if (!leniency_.ignore_antialiasing) return;
    for (int i = 0; i < run.width; ++i) {
      if (marks[i] == kDifferentPixel && (perception::IsAntialiased(a_, b_, run.x + i, run.y) ||
                                          perception::IsAntialiased(b_, a_, run.x + i, run.y))) {
        marks[i] = kExcusedPixel;
      }
    }
  }

  static void Count(const Region& run, const RunMarks& marks, Difference& total) {
    uint8_t excused = 0;
    uint8_t different = 0;
    for (const uint8_t mark : marks) {
      excused += mark == kExcusedPixel;
      different += mark == kDifferentPixel;
    }
    total.excused += excused;
    total.pixels += different;
    if (different == 0) return;
    int first = 0;
    int last = kRun - 1;
    while (marks[first] != kDifferentPixel) ++first;
    while (marks[last] != kDifferentPixel) --last;
    total.bounds.Include({run.x + first, run.y, last - first + 1, 1});
  }

  const Samples& samples_a_;
  const Samples& samples_b_;
  Side a_;
  Side b_;
  const Leniency& leniency_;
  Step tolerance_;
  bool has_colors_;
  bool same_layout_;
};

template <class Side>
Difference CompareAs(const Samples& a, const Samples& b, const Leniency& leniency,
                     Image<uint8_t>* marks) {
  constexpr int kPixelsInBand = 1 << 17;
  const Comparer<Side> comparer(a, b, leniency);
  Difference total;
  std::mutex mutex;
  ParallelRanges(a.height, kPixelsInBand / a.width + 1, [&](size_t begin, size_t end) {
    Difference band;
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      comparer.CompareRow(y, marks != nullptr ? marks->Row(y) : nullptr, band);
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
                   Image<uint8_t>* marks) {
  if (marks != nullptr) marks->Resize(a.width, a.height);
  auto* compare = CompareAs<AnySide>;
  if (a.IsPicture() && a.white == b.white) {
    compare = a.white == 255 ? CompareAs<PictureSide<uint8_t>> : CompareAs<PictureSide<uint16_t>>;
  }
  return compare(a, b, leniency, marks);
}

Bytes EncodeMarks(const Image<uint8_t>& marks) {
  constexpr std::array<uint8_t, 9> kPalette = {0, 0, 0, 24, 56, 128, 255, 48, 64};
  return EncodeIndexedPng(marks, kPalette);
}

}  // namespace rasterd
