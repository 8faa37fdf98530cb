#pragma once
#include <string>
#include <string_view>

#include "server/http/message.h"

namespace rasterd {

// Holds a request's line and headers to RFC 9112, where Beast lets more pass. `version` is 10 or
// 11. A target that is a whole URL gives the request its Host. Throws an Error, after which the
// connection must close: a proxy may have seen the request end elsewhere.
void CheckHead(HttpRequest& request, std::string_view target, unsigned version);

// The path and query of a target, which may be a whole URL.
std::string LocalPartOf(std::string_view target);

}  // namespace rasterd
