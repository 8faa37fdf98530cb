#pragma once
#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "server/http/message.h"

namespace rasterd {

// The `limit` of a request for one page of a list. Throws an Error if the query has any name other
// than that, `cursor` and the filters.
size_t PageSizeOf(const HttpRequest& request, std::initializer_list<std::string_view> filters = {});

}  // namespace rasterd
