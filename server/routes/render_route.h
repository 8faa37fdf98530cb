#pragma once
#include <string>

#include "core/base/error.h"
#include "server/http/message.h"

namespace rasterd {

// POST /v1/render.
HttpResponse HandleRender(const HttpRequest& request);

// The value of Rasterd-Warnings: as many warnings as common proxies let through in a header, and
// then one that counts the rest.
std::string WarningsHeader(const Warnings& warnings);

}  // namespace rasterd
