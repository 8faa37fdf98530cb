#pragma once

namespace rasterd {

// Runs `work` and then `check`, even if the work throws. What the check throws is the cause of
// whatever else went wrong, so it wins.
template <class Work, class Check>
auto CheckedAfterwards(const Work& work, const Check& check) {
  auto result = [&] {
    try {
      return work();
    } catch (...) {
      check();
      throw;
    }
  }();
  check();
  return result;
}

}  // namespace rasterd
