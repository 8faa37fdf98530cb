#pragma once
#include <cstddef>
#include <string_view>

#include "core/base/stopwatch.h"

namespace rasterd {

// On standard error: a bar with the time left on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  // `effort` is the sum of the tasks' estimates, in any unit. With 0 tasks, it shows a percentage.
  Progress(size_t tasks, double effort);
  ~Progress();

  void Advance(double effort);
  // Prints a line above the bar.
  void Note(std::string_view line);
  // Draws, if it is time to.
  void Show();

 private:
  void Erase();

  size_t tasks_;
  double effort_;
  size_t tasks_done_ = 0;
  double effort_done_ = 0;
  bool on_terminal_;
  bool bar_visible_ = false;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace rasterd
