#pragma once
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace rasterd {

// Figures in Prometheus's text format. Thread-safe.
class Metrics {
 public:
  enum class Type { kCounter, kGauge, kHistogram };
  struct Family {
    std::string_view name;
    Type type;
    std::string_view help;
  };

  // Adds to a counter, sets a gauge, or puts seconds into a histogram. `family` must outlive this.
  // `labels` is such as `lane="batch"`, and never holds a client's text.
  void Record(const Family& family, const std::string& labels, double value = 1);

  [[nodiscard]] std::string Text() const;

 private:
  struct Series {
    double value = 0;
    std::map<double, uint64_t> counts;  // of the observations up to each bound
  };
  struct Entry {
    const Family* family = nullptr;
    std::map<std::string, Series> series;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Entry> entries_;
};

// name="value"
std::string Label(std::string_view name, std::string_view value);

}  // namespace rasterd
