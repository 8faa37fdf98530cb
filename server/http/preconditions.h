#pragma once
#include <string_view>

#include "server/http/message.h"

// If-Match and If-None-Match (RFC 9110, section 13). Nothing here has a Last-Modified, so the
// conditions on dates do not apply. A `tag` has its quotes, and is empty for what has none.
namespace rasterd {

// Whether If-None-Match names this entity tag, which has no "W/".
bool ClientHolds(const HttpRequest& request, std::string_view tag);

// Throws if there is an If-Match that the tag does not meet.
void CheckIfMatch(const HttpRequest& request, std::string_view tag);

// Throws unless the request's conditions allow it to delete something that exists.
void CheckMayDelete(const HttpRequest& request, std::string_view tag = {});

// What the conditions of a GET or HEAD make of its answer. Throws Error.
HttpResponse ApplyConditions(const HttpRequest& request, HttpResponse response);

}  // namespace rasterd
