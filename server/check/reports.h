#pragma once
#include <functional>
#include <string>

#include "server/check/result.h"

// A result in each of its forms. Whatever bytes a name or message holds, it stays text.
namespace rasterd {

// Lines for a terminal or a log.
std::string ResultText(const CheckResult& result);

// With `address`, each picture's path is replaced by what it gives.
std::string ResultJson(const CheckResult& result,
                       const std::function<std::string(const std::string& path)>& address = {});

std::string JunitXml(const CheckResult& result);

// Short enough for a comment on a pull request.
std::string SummaryMarkdown(const CheckResult& result);

}  // namespace rasterd
