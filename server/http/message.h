#pragma once
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/buffer.h"

// Requests and answers as plain data, so that only the code that does I/O includes Beast.
namespace rasterd {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method;
  std::string path;  // decoded, as is the query
  NamedTexts query;
  std::vector<std::string> parameters;  // what stood for each "{name}" in the route's path
  // By lower-case name. The values of a repeated header are joined with commas.
  std::map<std::string, std::string, std::less<>> headers;
  SharedBytes body;

  // Sets the path and the query from a request line's target.
  void SetTarget(std::string_view target);
  void AddHeader(std::string_view name, std::string_view value);
  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view lower_case_name) const;
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  SharedBytes body;
  NamedTexts headers;  // values are printable ASCII
};

HttpResponse JsonResponse(std::string json);

// A header's value of the form `token; name=value; name="quoted value"`.
struct HeaderValue {
  explicit HeaderValue(std::string_view text);

  std::string token;                              // in lower case
  std::map<std::string, std::string> parameters;  // by lower-case name
};

// Whether an Accept header prefers JSON to a file. The catch-all that many libraries send, with
// JSON as one choice among equals, does not.
bool PrefersJson(std::string_view accept);

}  // namespace rasterd
