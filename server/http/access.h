#pragma once
#include <string>
#include <vector>

#include "server/http/message.h"

namespace rasterd {

// Whether this is a numeric address in 127.0.0.0/8, or ::1.
bool IsLoopbackAddress(const std::string& address);

struct AccessRules {
  std::string token;                       // if empty, none is needed
  bool on_loopback = true;                 // then Host must name this machine
  std::vector<std::string> allowed_hosts;  // or be one of these, in lower case and without a port
};

// Throws unless Host is allowed, and Origin, if there is one, is the service itself. So no web page
// can use the service, not even under a name that it has pointed at 127.0.0.1.
void CheckOrigin(const HttpRequest& request, const AccessRules& rules);

// Throws unless the request has the token, if one is needed.
void CheckToken(const HttpRequest& request, const AccessRules& rules);

}  // namespace rasterd
