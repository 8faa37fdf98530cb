#include "server/check/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// Each differing pixel is tested against each.
constexpr size_t kMostRegions = 256;

Error BadOption(const std::string& detail) {
  return {ErrorKind::kUnreadable, "bad_option", detail};
}

std::optional<Region> ParseRegion(std::string_view text) {
  if (std::ranges::count(text, ',') != 3) return std::nullopt;
  std::array<int, 4> parts = {};
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto number = ParseNumber(TrimSpaces(TakeUntil(text, ",")), i < 2 ? 0 : 1, INT_MAX);
    if (!number) return std::nullopt;
    parts[i] = *number;
  }
  return Region{parts[0], parts[1], parts[2], parts[3]};
}

}  // namespace

bool ReadSwitch(std::string_view option, std::string_view value) {
  if (value.empty() || value == "1" || IsKeyword(value, "true")) return true;
  if (value == "0" || IsKeyword(value, "false")) return false;
  throw BadOption(fmt::format("{} takes true or false, not {}.", option, Quote(value)));
}

void Rules::Set(std::string_view option, std::string_view value) {
  const auto required = [&](const auto& parsed, std::string_view expected) {
    if (parsed) return *parsed;
    throw BadOption(fmt::format("{} takes {}, not {}.", option, expected, Quote(value)));
  };
  std::string name(option);
  std::ranges::replace(name, '_', '-');
  const std::string_view text = TrimSpaces(value);
  if (name == "tolerance") {
    leniency.tolerance = required(ParseNumber(text, 0.0, DBL_MAX), "a number from 0 up");
  } else if (name == "threshold") {
    leniency.threshold = required(ParseNumber(text, 0.0, 1.0), "a number from 0 to 1");
  } else if (name == "max-pixels") {
    constexpr std::string_view kExpected = "a count, or a percentage such as 0.5%";
    allowance_is_percent = text.ends_with('%');
    allowance = allowance_is_percent
                    ? required(ParseNumber(TrimSpaces(text.substr(0, text.size() - 1)), 0.0, 100.0),
                               kExpected)
                    : required(ParseNumber(text, 0, INT_MAX), kExpected);
  } else if (name == "ignore-antialiasing") {
    leniency.ignore_antialiasing = ReadSwitch(option, text);
  } else if (name == "ignore") {
    leniency.ignored.push_back(required(ParseRegion(text), "X,Y,WIDTH,HEIGHT in whole pixels"));
    if (leniency.ignored.size() > kMostRegions) {
      throw BadOption(fmt::format("At most {} regions can be ignored. Join some.", kMostRegions));
    }
  } else {
    throw BadOption(fmt::format(
        "{} is not an option of a comparison. They are tolerance, threshold, max_pixels, "
        "ignore_antialiasing and ignore.",
        Quote(option)));
  }
}

bool Rules::Allow(uint64_t differing, uint64_t total) const {
  const auto count = static_cast<double>(differing);
  return allowance_is_percent ? count * 100 / static_cast<double>(total) <= allowance
                              : count <= allowance;
}

}  // namespace rasterd
