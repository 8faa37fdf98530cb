#pragma once
#include <stop_token>

namespace rasterd {

// While it lives, SIGINT requests a stop, besides reaching the handler that was set. If none was,
// the signal is left alone. Only one may live at a time.
class CtrlCWatch {
 public:
  explicit CtrlCWatch(const std::stop_source& stop);
  CtrlCWatch(const CtrlCWatch&) = delete;
  CtrlCWatch& operator=(const CtrlCWatch&) = delete;
  ~CtrlCWatch();

  // In the child, whose watch would have no thread.
  static void AfterFork();

 private:
  bool is_watching_ = false;
};

}  // namespace rasterd
