#pragma once
#include <chrono>
#include <cstddef>
#include <string_view>

namespace rasterd {

// On standard error: a bar with the time left on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  // `effort` is the sum of the models' estimates, in any unit.
  Progress(size_t models, double effort);
  ~Progress();

  void Advance(double effort);
  // Prints a line above the bar.
  void Note(std::string_view line);
  // Draws, if it is time to.
  void Show();

 private:
  using Clock = std::chrono::steady_clock;

  void Erase();

  size_t models_;
  double effort_;
  size_t models_done_ = 0;
  double effort_done_ = 0;
  bool on_terminal_;
  bool bar_visible_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace rasterd
