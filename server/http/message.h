#pragma once
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "server/system/seconds.h"

// Requests and answers as plain data, so that only the code that does I/O includes Beast.
namespace rasterd {

struct Service;

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method;
  std::string path;  // decoded, as is the query
  NamedTexts query;
  std::vector<std::string> parameters;  // what stood for each "{name}" in the route's path
  // By lower-case name. The values of a repeated header are joined with commas.
  std::map<std::string, std::string, std::less<>> headers;
  SharedBytes body;  // a large one is a mapped file
  Service* service = nullptr;

  // Sets the path and the query from a request line's target.
  void SetTarget(std::string_view target);
  void AddHeader(std::string_view name, std::string_view value);
  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view lower_case_name) const;
  // The last query parameter of this name.
  [[nodiscard]] std::optional<std::string> Query(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  SharedBytes body;
  NamedTexts headers;           // values are printable ASCII
  std::list<SharedBytes> rest;  // of the body, if that lies in several places
  // In place of `body`: gives each further piece, on a storage thread, and nothing at the end. If
  // it throws, the connection is cut, so that the client cannot take a part for the whole.
  std::function<std::optional<SharedBytes>()> stream;
  // A storage route's answer is provisional for this long after the request. Meanwhile the handler
  // runs again whenever the job or batch that the first parameter names may have changed.
  Seconds wait{};
  std::shared_ptr<void> held;  // until the answer is sent
  std::optional<Error> error;  // for the log

  [[nodiscard]] uint64_t BodySize() const;
};

HttpResponse JsonResponse(std::string json, int status = 200);

// By the extension of an output's name.
std::string MediaTypeOfOutput(std::string_view name);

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
