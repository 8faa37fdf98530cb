#include "server/http/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr size_t kLongestEntry = 1000;

void Log(spdlog::level::level_enum level, std::string_view message) {
  static spdlog::logger logger("rasterd", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger.log(level, spdlog::string_view_t(Printable(message.substr(0, kLongestEntry))));
}

}  // namespace

void LogEvent(std::string_view message) { Log(spdlog::level::info, message); }

void LogAnswer(const HttpRequest& request, const HttpResponse& response, double milliseconds) {
  std::string_view body = AsText(response.body.view);
  const std::string_view problem = response.status >= 400 ? TakeUntil(body, "\n") : "";
  Log(response.status == 500 ? spdlog::level::err : spdlog::level::info,
      fmt::format("{} {} {} in {:.1f} ms, {} bytes{}{}", request.method, request.path,
                  response.status, milliseconds, response.body.view.size(),
                  problem.empty() ? "" : ": ", problem));
}

}  // namespace rasterd
