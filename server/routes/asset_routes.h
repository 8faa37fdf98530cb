#pragma once

#include "server/http/message.h"

// The routes below /v1/assets.
namespace rasterd {

HttpResponse HandlePutAsset(const HttpRequest& request);
HttpResponse HandleListAssets(const HttpRequest& request);
HttpResponse HandleGetAsset(const HttpRequest& request);
HttpResponse HandleDeleteAsset(const HttpRequest& request);

}  // namespace rasterd
