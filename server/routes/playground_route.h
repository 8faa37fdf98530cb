#pragma once

#include "server/http/message.h"

namespace rasterd {

// The playground's page, or the file of it that the route's parameter names. They are the same for
// everyone, so they need no token.
HttpResponse HandlePlayground(const HttpRequest& request);

}  // namespace rasterd
