#include "server/system/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>

#include "host/files/errors.h"
#include "proto/json/text.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr size_t kLongestValue = 1000;
constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};

struct Logger {
  LogOptions options;
  spdlog::logger sink{"rasterd", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
};

Logger& TheLogger() {
  static Logger logger;
  return logger;
}

std::string Shown(std::string_view text, const LogOptions& options) {
  std::string shown;
  for (size_t at = 0; !options.secret.empty() && (at = text.find(options.secret)) != text.npos;) {
    shown.append(text.substr(0, at)).append("[token]");
    text.remove_prefix(at + options.secret.size());
  }
  shown = shown.append(text).substr(0, kLongestValue);
  return options.as_json ? JsonString(shown, Layout::kAsciiLine) : Printable(shown);
}

}  // namespace

void SetUpLog(LogOptions options) {
  Logger& logger = TheLogger();
  logger.options = std::move(options);
  if (logger.options.as_json) {
    logger.sink.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                            spdlog::pattern_time_type::utc);
  } else {
    logger.sink.set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  }
}

void Log(LogLevel level, std::string_view message, const std::vector<LogField>& fields) {
  Logger& logger = TheLogger();
  const LogOptions& options = logger.options;
  if (level < options.least) return;
  std::string line = (options.as_json ? "\"message\":" : "") + Shown(message, options);
  for (const LogField& field : fields) {
    const auto* text = std::get_if<std::string_view>(&field.value);
    if (text != nullptr && text->empty()) continue;
    line += options.as_json ? fmt::format(",\"{}\":", field.name) : fmt::format(" {}=", field.name);
    line += text != nullptr ? Shown(*text, options) : NumberText(std::get<double>(field.value));
  }
  logger.sink.log(kLevels[static_cast<size_t>(level)], spdlog::string_view_t(line));
}

void LogCurrentError(std::string_view message, std::string_view job) {
  const Error error = CurrentError();
  Log(LogLevel::kError, message, {{"job", job}, {"code", error.code}, {"detail", error.what()}});
}

}  // namespace rasterd
