#pragma once
#include <string>

#include "server/http/message.h"

namespace rasterd {

// Whether this is a numeric address in 127.0.0.0/8, or ::1.
bool IsLoopbackAddress(const std::string& address);

// Throws unless Host names this machine, and Origin, if there is one, is the service itself. So no
// web page can use the service, not even under a name that it has pointed at 127.0.0.1.
void CheckAccess(const HttpRequest& request);

}  // namespace rasterd
