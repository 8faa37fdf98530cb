#pragma once
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The service's log, on standard error. Each entry is one line, whatever a client sent.
namespace rasterd {

enum class LogLevel { kInfo, kWarning, kError };

struct LogOptions {
  bool as_json = false;
  LogLevel least = LogLevel::kInfo;
  std::string secret;  // never shown, wherever a client put it
};

struct LogField {
  std::string_view name;
  std::variant<std::string_view, double> value;  // empty text is left out
};

// Call this before any other thread logs.
void SetUpLog(LogOptions options);

void Log(LogLevel level, std::string_view message, const std::vector<LogField>& fields = {});

// Logs the exception that is being handled, as an error.
void LogCurrentError(std::string_view message, std::string_view job = "");

}  // namespace rasterd
