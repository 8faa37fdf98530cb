#pragma once
#include <stop_token>

#include "server/http/message.h"

// The routes below /v1/assets.
namespace rasterd {

HttpResponse HandlePutAsset(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleGetAsset(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleDeleteAsset(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
