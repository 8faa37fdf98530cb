#include "server/system/metrics.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace rasterd {
namespace {

constexpr std::array<double, 14> kBounds = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                            0.25,  0.5,    1,     2.5,  10,    60,   HUGE_VAL};
constexpr std::array<std::string_view, 3> kTypeNames = {"counter", "gauge", "histogram"};

}  // namespace

void Metrics::Record(const Family& family, const std::string& labels, double value) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[family.name];
  entry.family = &family;
  Series& series = entry.series[labels];
  series.value = family.type == Type::kGauge ? value : series.value + value;
  if (family.type != Type::kHistogram) return;
  for (const double bound : kBounds) series.counts[bound] += value <= bound ? 1 : 0;
}

std::string Metrics::Text() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const auto& [name, entry] : entries_) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, entry.family->help,
                        kTypeNames[static_cast<size_t>(entry.family->type)]);
    for (const auto& [labels, series] : entry.series) {
      const std::string braced = labels.empty() ? "" : "{" + labels + "}";
      if (series.counts.empty()) {
        text += fmt::format("{}{} {}\n", name, braced, series.value);
        continue;
      }
      for (const auto& [bound, count] : series.counts) {
        text +=
            fmt::format("{}_bucket{{{}{}le=\"{}\"}} {}\n", name, labels, labels.empty() ? "" : ",",
                        std::isinf(bound) ? "+Inf" : fmt::format("{}", bound), count);
      }
      text += fmt::format("{0}_sum{1} {2}\n{0}_count{1} {3}\n", name, braced, series.value,
                          series.counts.at(HUGE_VAL));
    }
  }
  return text;
}

std::string Label(std::string_view name, std::string_view value) {
  return fmt::format("{}=\"{}\"", name, value);
}

}  // namespace rasterd
