#include "server/system/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>

#include "core/base/descriptor.h"
#include "server/system/console.h"

namespace rasterd {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr size_t kBarWidth = 24;

std::string Duration(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

void Draw(std::string_view text) { std::ignore = WriteAll(STDERR_FILENO, AsBytes(text)); }

}  // namespace

Progress::Progress(size_t tasks, double effort)
    : tasks_(tasks), effort_(effort), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { Erase(); }

void Progress::Advance(double effort) {
  ++tasks_done_;
  effort_done_ += effort;
}

void Progress::Note(std::string_view line) {
  Erase();
  PrintMessage(line);
}

void Progress::Show() {
  if (since_shown_.Seconds() < (on_terminal_ ? 0.1 : 10)) return;
  since_shown_ = {};
  const double part = std::min(1.0, effort_done_ / effort_);
  std::string text = tasks_ > 0 ? fmt::format("{} of {}", tasks_done_, tasks_)
                                : fmt::format("{}%", std::floor(100 * part));
  if (part > 0) {
    text += fmt::format(", {} left", Duration(since_start_.Seconds() * (1 - part) / part));
  }
  if (!on_terminal_) return PrintMessage(text);
  const std::string bar(static_cast<size_t>(part * kBarWidth), '#');
  Draw(fmt::format("{}[{:-<{}}] {}", kEraseLine, bar, kBarWidth, text));
  bar_visible_ = true;
}

void Progress::Erase() {
  if (std::exchange(bar_visible_, false)) Draw(kEraseLine);
}

}  // namespace rasterd
